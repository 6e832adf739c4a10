-- What `require "hiscore"` runs in a LÖVE game: `make dist` ships this as hiscore/init.lua. It
-- loads this system's library from libraries/ beside it.
--
-- A library loads only from a real file, so one inside a .love or a fused game is copied to the
-- save directory. A copy is written once, under a name of its own, and is used only if all its
-- bytes are right. So neither a second game, an update nor damage can make it load a wrong one.

local COPIES = "hiscore-library"
local SYSTEMS = { Linux = "linux-%s.so", Windows = "windows-%s.dll", ["OS X"] = "macos-%s.so" }
-- A copy younger than this may belong to a game that is just starting.
local STARTING_SECONDS = 3600

if not love then
  error("this hiscore folder is for LÖVE; other hosts use a library of build/dist/ by itself", 0)
end
local filesystem = require "love.filesystem"
local system = require("love.system").getOS()
local processor = (rawget(_G, "jit") or { arch = "plain Lua" }).arch

---Lua gives Windows a path in the system's code page, which cannot spell every player's folder. So
---the library is loaded by its Unicode path first, and Lua then finds it by its bare name.
---@param path string in UTF-8
---@return string name_or_path
local function load_on_windows(path)
  local ffi = require "ffi"
  -- Under names of their own, since the game may declare these functions differently.
  ffi.cdef [[
    int __stdcall hiscore_widen(unsigned, unsigned long, const char *, int, wchar_t *, int)
      __asm__("MultiByteToWideChar");
    void *__stdcall hiscore_load(const wchar_t *) __asm__("LoadLibraryW");
  ]]
  local utf8_code_page, wide = 65001, ffi.new("wchar_t[?]", #path + 1)
  ffi.C.hiscore_widen(utf8_code_page, 0, (path:gsub("/", "\\")), -1, wide, #path + 1)
  return ffi.C.hiscore_load(wide) ~= nil and path:match("[^/]*$") or path
end

---@param file string as love.filesystem names it
---@return function? opener
---@return string? problem
local function load_library(file)
  local path = tostring(filesystem.getRealDirectory(file)) .. "/" .. file
  return package.loadlib(system == "Windows" and load_on_windows(path) or path, "luaopen_hiscore")
end

---Loads a copy that has these bytes, if there is one, and deletes the old copies that are not used.
---@param bytes string
---@return function? opener
local function load_earlier_copy(bytes)
  local opener
  for _, name in ipairs(filesystem.getDirectoryItems(COPIES)) do
    local copy = COPIES .. "/" .. name
    local loaded = not opener and filesystem.read(copy) == bytes and load_library(copy)
    local written = (filesystem.getInfo(copy) or {}).modtime
    if loaded then
      opener = loaded
    elseif written and math.abs(os.time() - written) > STARTING_SECONDS then
      filesystem.remove(copy)
    end
  end
  return opener
end

---@param bytes string
---@param name string of the shipped library
---@return function? opener
---@return string? problem
local function load_new_copy(bytes, name)
  -- The address and the processor time tell apart two games that start in the same second.
  local copy = ("%s/%d-%p-%d-%s"):format(COPIES, os.time(), {}, os.clock() * 1e6, name)
  -- This fails whenever another game makes one of the folders on the way at the same moment.
  for _ in (filesystem.getSaveDirectory() .. "/" .. COPIES):gmatch("[^/]+") do
    if filesystem.createDirectory(COPIES) then
      break
    end
  end
  local opener
  local is_written, problem = filesystem.write(copy, bytes)
  if is_written and filesystem.read(copy) == bytes then
    opener, problem = load_library(copy)
  end
  if not opener then
    filesystem.remove(copy)
  end
  return opener, problem or "the copy is incomplete"
end

---Where this file is in the game. The require path is asked first, since bytecode may be named
---after the place where it was compiled.
---@param module? string the name that `require` was given
---@return string
local function own_file(module)
  if module then
    local stem = module:gsub("%.", "/")
    for file in filesystem.getRequirePath():gsub("%?", { ["?"] = stem }):gmatch("[^;]+") do
      if filesystem.getInfo(file) then
        return file
      end
    end
  end
  return debug.getinfo(1, "S").source:sub(2)
end

local name = "hiscore-" .. (SYSTEMS[system] or "%s"):format(processor)
local shipped = own_file(...):match("^(.-)[^/]*$") .. "libraries/" .. name
local bytes = filesystem.read(shipped)
if not bytes then
  local message = "hiscore has no library for %s with %s (%s is not in the game). For a desktop, "
    .. 'the game needs the folder that "make dist" builds there, or anywhere with Zig. Elsewhere, '
    .. 'compile hiscore into LÖVE, or use only "hiscore.online", which needs no library.'
  error(message:format(system, processor, shipped), 0)
end

local opener = load_library(shipped) or load_earlier_copy(bytes)
local problem
if not opener then
  opener, problem = load_new_copy(bytes, name)
end
if not opener then
  local message = "hiscore could not load its library through %s/%s, which must be writable, "
    .. "with room to spare, on a disk that lets programs run: %s"
  error(message:format(filesystem.getSaveDirectory(), COPIES, problem), 0)
end
return opener("hiscore")
