local launch = require "spec.c.launch"
local manual = require "spec.support.manual"
local shell = require "spec.support.shell"

-- A folder of csrc/ may use only those before it.
local LAYERS = { "base", "core", "os", "text", "store", "binding", "sqlite", "http" }

local function lines_of(command)
  return shell.check(command):gmatch("[^\n]+")
end

local function read(path)
  local file = assert(io.open(path))
  local text = file:read("*a")
  file:close()
  return text
end

-- A graph maps each file to the set of other files that it uses.
local function add_use(graph, user, used)
  graph[user] = graph[user] or {}
  if used and used ~= user then
    graph[user][used] = true
  end
end

-- A source and its header count as one, such as "core/tree".
local function c_graph()
  local graph, objects, definer, needs = {}, {}, {}, {}
  for path in lines_of("find csrc -name '*.[ch]'") do
    local unit, extension = path:match("^csrc/(.*)%.(.)$")
    for header in read(path):gmatch('#include "(.-)%.h"') do
      add_use(graph, unit, header)
    end
    if extension == "c" then
      objects[#objects + 1] = unit .. ".o"
    end
  end
  local folder = shell.quote(launch.build .. "/objects")
  for line in lines_of("cd " .. folder .. " && nm -A -P -g " .. table.concat(objects, " ")) do
    local unit, symbol, kind = line:match("^(.-)%.o: (%S+) (%a)")
    if kind == "U" then
      needs[#needs + 1] = { unit = unit, symbol = symbol }
    elseif kind:find("%u") then
      definer[symbol] = unit
    end
  end
  for _, need in ipairs(needs) do
    add_use(graph, need.unit, definer[need.symbol])
  end
  return graph
end

local function lua_graph()
  local graph = {}
  for path in lines_of("find lua/hiscore -name '*.lua'") do
    local module = path:match("^lua/(.*)%.lua$"):gsub("/", ".")
    for required in read(path):gmatch('require[ (,]+"(hiscore%.[%w_.]+)"') do
      add_use(graph, module, required)
    end
  end
  return graph
end

-- Returns some cycle as text, or nil.
local function find_cycle(graph)
  local trail, depth_of, is_clear = {}, {}, {}
  local function visit(file)
    if is_clear[file] then
      return nil
    elseif depth_of[file] then
      return table.concat(trail, " -> ", depth_of[file]) .. " -> " .. file
    end
    trail[#trail + 1] = file
    depth_of[file] = #trail
    for used in pairs(graph[file] or {}) do
      local cycle = visit(used)
      if cycle then
        return cycle
      end
    end
    trail[#trail] = nil
    is_clear[file] = true
  end
  for file in pairs(graph) do
    local cycle = visit(file)
    if cycle then
      return cycle
    end
  end
  return nil
end

local function uses_where(graph, is_wanted)
  local found = {}
  for user, set in pairs(graph) do
    for used in pairs(set) do
      if is_wanted(user, used) then
        found[#found + 1] = user .. " -> " .. used
      end
    end
  end
  return found
end

local function layer_of(unit)
  for layer, folder in ipairs(LAYERS) do
    if unit:match("^[^/]+") == folder then
      return layer
    end
  end
  error(unit .. " is in no layer")
end

describe("the C sources", function()
  local graph

  setup(function()
    graph = c_graph()
    assert.is_true(graph["core/board"]["core/pool"], "includes were not found")
    assert.is_true(graph["store/file"]["os/posix"], "symbols were not found")
  end)

  it("never depend on each other", function()
    assert.is_nil(find_cycle(graph))
  end)

  it("use no folder above their own", function()
    local upward = uses_where(graph, function(user, used)
      return layer_of(used) > layer_of(user)
    end)
    assert.same({}, upward)
  end)

  it("reach the guesses in text/tolerant only from the reader and its sink", function()
    local strays = uses_where(graph, function(user, used)
      local may_guess = user:find("^text/tolerant/") or user == "text/reader" or user == "text/sink"
      return used:find("^text/tolerant/") and not may_guess
    end)
    assert.same({}, strays)
  end)
end)

describe("the Lua modules", function()
  -- A folder of lua/hiscore/ may use only those before it. The rest is the library, under all.
  local ABOVE_LIBRARY = { game = 1, server = 2, cli = 3 }

  it("never depend on each other", function()
    local graph = lua_graph()
    assert.is_not_nil(next(graph), "no require was found")
    assert.is_nil(find_cycle(graph))
  end)

  it("use no folder above their own", function()
    local function layer(module)
      return ABOVE_LIBRARY[module:match("^hiscore%.([^.]+)")] or 0
    end
    local upward = uses_where(lua_graph(), function(user, used)
      return layer(used) > layer(user)
    end)
    assert.same({}, upward)
  end)

  it("are in lua/hiscore/ itself only if the manual names them", function()
    local text, unnamed = "", {}
    for _, page in ipairs(manual.pages) do
      text = text .. (page:find("architecture") and "" or read(page))
    end
    for path in lines_of("ls lua/hiscore/*.lua") do
      if not text:find("hiscore%." .. path:match("([^/]+)%.lua$") .. "%f[^%w_]") then
        unnamed[#unnamed + 1] = path
      end
    end
    assert.same({}, unnamed)
  end)

  it("show nothing private to the examples", function()
    local pattern = "hiscore[.](private|game|server|cli|_internal)"
    assert.equal("", shell.check("! grep -rlE " .. shell.quote(pattern) .. " examples"))
  end)
end)
