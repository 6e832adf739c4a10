# The module as a static library, for an engine's add_subdirectory. The engine gives it Lua's
# headers, and links Lua itself:
#
#   target_include_directories(hiscore PRIVATE path/to/lua/include)
cmake_minimum_required(VERSION 3.13...3.25)
project(hiscore LANGUAGES C)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.c */*/*.c)
list(FILTER sources EXCLUDE REGEX "^(http|sqlite)/")

add_library(hiscore STATIC ${sources})
# BEFORE, since the engine may have a base/ or a core/ of its own.
target_include_directories(hiscore BEFORE PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
# No unity build, since the feature macros of os/ must precede every system header.
set_target_properties(hiscore PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
