# Builds host.c as an engine would, with hiscore as a subdirectory.
cmake_minimum_required(VERSION 3.13)
project(host LANGUAGES C)
find_package(Lua 5.4 EXACT REQUIRED)

add_subdirectory(../../csrc hiscore)
target_include_directories(hiscore PRIVATE ${LUA_INCLUDE_DIR})

add_executable(host host.c)
target_include_directories(host PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(host PRIVATE hiscore ${LUA_LIBRARIES})
