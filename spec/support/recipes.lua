-- The programs of examples/recipes/ print what they show, wherever they crash or a rival cuts in.
local assert = require "luassert"
local busted = require "busted"
local manual = require "spec.support.manual"

local it = busted.it
local NOW = 1743595200
local WRITES = { "submit", "submit_once", "modify", "seal", "erase" }

local recipes = {}
for name, recipe in pairs(manual.recipes()) do
  recipes[name] = recipe.code:find("hiscore.sqlite", 1, true) and recipe or nil
end

-- The store or board, with a call of `interrupt` before and after each of its writes.
local function watched(real, interrupt)
  local proxy = setmetatable({}, {
    __index = function(_, method)
      return real[method] and function(_, ...)
        return real[method](real, ...)
      end
    end,
  })
  local function interrupted(...)
    interrupt()
    return ...
  end
  for _, method in ipairs(WRITES) do
    proxy[method] = function(_, ...)
      interrupt()
      return interrupted(real[method](real, ...))
    end
  end
  function proxy.board(_, ...)
    local board, message, code = real:board(...)
    return board and watched(board, interrupt), message, code
  end
  return proxy
end

-- Runs a recipe, then `more` code in its scope. Returns the words that they printed.
local function run(recipe, store, more)
  local printed = {}
  local function collect(...)
    for index = 1, select("#", ...) do
      printed[#printed + 1] = tostring((select(index, ...)))
    end
  end
  local function now()
    return NOW
  end
  local code = recipe
    .code
    :match("assert%(not not_built, not_built%)(.*)") -- The library is on the search paths already.
    :gsub('require%("hiscore.sqlite"%).open%b()', "store")
    :gsub("store = store,", "%0 clock = os.time,")
  code = "local store, print, os = ... " .. code .. (more or "")
  assert((loadstring or load)(code))(store, collect, { time = now })
  return table.concat(printed, " ")
end

local function shown(recipe)
  return (recipe.output:gsub("%s+", " "):gsub(" $", ""))
end

-- `new_store()` makes an empty store, and returns a function that connects to it.
return function(new_store)
  -- Calls `try(connect, at_step)` for each step of a recipe. `at_step(event)` gives a store on
  -- which the event happens at that step.
  local function at_each_step(try)
    local step = 0
    repeat
      local connect, seen = new_store(), 0
      step = step + 1
      try(connect, function(event)
        return watched(assert(connect()), function()
          seen = seen + 1
          return seen == step and event()
        end)
      end)
      collectgarbage()
    until seen < step
    assert.is_true(step > 1)
  end

  for name, recipe in pairs(recipes) do
    it(name .. ": a rerun finishes what a crash at any write began", function()
      at_each_step(function(connect, at_step)
        local crash = {}
        local finished, problem = pcall(
          run,
          recipe,
          at_step(function()
            error(crash)
          end)
        )
        assert(finished or problem == crash, problem)
        assert.equal(shown(recipe), run(recipe, assert(connect())))
      end)
    end)

    it(name .. ": a rival that overtakes at any write changes nothing", function()
      at_each_step(function(connect, at_step)
        local overtaken = at_step(function()
          assert.equal(shown(recipe), run(recipe, assert(connect())))
        end)
        assert.equal(shown(recipe), run(recipe, overtaken))
      end)
    end)
  end

  local function after(name, more)
    local recipe = recipes[name]
    return run(recipe, assert(new_store()()), more):sub(#shown(recipe) + 2)
  end

  it("the league pays no prize again once its winner is erased", function()
    local more = [[
      assert(store:erase("Cy"))
      close_week(a_week_ago)
      print(#players, players:score("Bob"))
    ]]
    assert.equal("2 0 50", after("league", more))
  end)

  for name, retry in pairs {
    guilds = [[
      earn("raid 1/1", "Ann", "Owls", 30)
      print(members:get("Ann"))
    ]],
    last_seven_days = [[
      record("match 3/1", os.time(), "Ann", 3)
      print(last_seven_days():get("Ann"))
    ]],
  } do
    it(name .. ": the retry for an erased player succeeds, and adds nothing", function()
      assert.equal("nil", after(name, 'assert(store:erase("Ann")) ' .. retry))
    end)
  end

  it("the league closes no week that is still running", function()
    local more = "print((pcall(close_week, os.time())), league:current():is_sealed())"
    assert.equal("false false", after("league", more))
  end)

  it("a retry after a change of guild leaves the player in the new one", function()
    local more = [[
      join("Ann", "Foxes")
      earn("raid 1/1", "Ann", "Owls", 30)
      print(guilds:score("Owls"), guilds:score("Foxes"))
      print(members:group("guild", "Foxes"):score("Ann"))
    ]]
    assert.equal("70 50 30", after("guilds", more))
  end)
end
