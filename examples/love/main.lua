-- Starfall: the arcade flow of table -> play -> game over -> name entry -> table.
-- From the project's root: make LUA=luajit && love examples/love [URL]
-- A server's URL adds a verified world table, a daily challenge and recovery codes; see server.lua.
-- To ship the game, copy what `make dist` puts in build/dist/love/ beside this file.
if not love.filesystem.getInfo("hiscore") then -- a shipped game does not need this block
  local folder = love.filesystem.getSource() .. "/../"
  local use_checkout = loadfile(folder .. "checkout.lua")
  local not_built = use_checkout and use_checkout(folder)
  assert(not not_built, not_built)
end

local Round = require "round"
local code_screen = require "code_screen"
local input = require "input"
local scores = require "scores"
local view = require "view"
local watch_screen = require "watch_screen"
local world = require "world"

---@class starfall.Screen
---@field draw fun()
---@field act fun(action: starfall.Action)
---@field update? fun(dt: number)
---@field textinput? fun(text: string)
---@field mousemoved? fun(x: number)

local MOTTO = "Catch the stars. Drop three and it is over."
local TRAY_SPEED = 12 -- pixels in a step

local board ---@type hiscore.Board
local storage_problem ---@type string?
local screen ---@type starfall.Screen
-- One for the whole run, so that the name is offered again after the next game.
local entry ---@type hiscore.Entry

local play, show_daily

---@param name? string
local function offer_name(name)
  entry = require("hiscore.entry").new { length = scores.NAME_LENGTH }
  entry:type(name or "")
end

---@param headline string
---@param highlight? integer The position of the player's new row.
---@param problem? string
local function show_table(headline, highlight, problem)
  screen = {
    draw = function()
      view.table(board, headline, highlight, world.table())
      view.problem(problem or storage_problem or world.problem)
    end,
    act = function(action)
      local leader = world.is_joined() and world.table().rows[1]
      if action == "confirm" then
        play()
      elseif action == "page" and world.is_joined() then
        show_daily()
      elseif action == "watch" and leader and leader.replay then
        screen = watch_screen(leader, function(result)
          show_table(result or MOTTO)
        end)
      elseif action == "cancel" then
        love.event.quit()
      end
    end,
  }
end

local function show_codes()
  screen = code_screen(function(name)
    if name then
      offer_name(name)
    end
    show_table(name and "Welcome back, " .. name or MOTTO)
  end)
end

---@param headline? string
function show_daily(headline)
  screen = {
    draw = function()
      view.daily(headline or "The same stars for everyone. Your first score stands.", world.daily())
      view.problem(world.problem)
    end,
    act = function(action)
      local day = world.daily().day
      if action == "confirm" and day then
        play(day)
      elseif action == "page" then
        show_codes()
      elseif action == "cancel" then
        show_table(MOTTO)
      end
    end,
  }
end

---@param round starfall.Round
---@param rank integer|false|nil In the local table.
---@param day? starfall.Day Of the challenge that was played.
local function ask_name(round, rank, day)
  local score = round.score
  local show, problem = day and show_daily or show_table, nil
  screen = {
    draw = function()
      view.name_entry(score, rank, entry, problem ~= nil, day ~= nil)
      view.problem(problem or storage_problem)
    end,
    textinput = function(text)
      entry:type(text)
    end,
    act = function(action)
      if action == "cancel" then
        show(("Your %d was not recorded"):format(score))
      elseif entry[action] then
        entry[action](entry) -- up, down, left, right or erase
      elseif action == "confirm" and table.concat(entry:letters()):find("[^ ]") then
        local name, finished, position = entry:name(), true, nil
        if rank then
          finished, problem, position = scores.record(board, name, score)
        end
        if finished then
          world.record(name, score, round:replay(), day)
          local note = day and ". Your first score of the day stands." or ""
          show(("You scored %d%s"):format(score, note), position, problem)
        end
      end
    end,
  }
end

---@param round starfall.Round
---@param day? starfall.Day
local function game_over(round, day)
  local score = round.score
  local rank = not day and score > 0 and board:qualifies(score)
  if rank or score > 0 and world.is_joined() then
    ask_name(round, rank, day)
  elseif day then
    show_daily()
  else
    show_table(("Game over: %d is not a high score"):format(score))
  end
end

---@param day? starfall.Day To play its challenge.
function play(day)
  local round = Round.new(day and day.seed or love.math.random(2 ^ 30))
  local leader = day and world.daily().rows[1] or not day and board:at(1)
  local mouse_x ---@type number? Where the mouse has moved since the last step.

  local function steer()
    local x = mouse_x or round.x
    mouse_x = nil
    return x + TRAY_SPEED * input.steering()
  end

  screen = {
    draw = function()
      view.round(round, leader and leader.score or 0)
    end,
    update = function(dt)
      round:update(dt, steer)
      if round:is_over() then
        game_over(round, day)
      end
    end,
    mousemoved = function(x)
      mouse_x = x
    end,
    act = function(action)
      if action == "cancel" then
        game_over(round, day)
      end
    end,
  }
end

---@param arguments string[]
function love.load(arguments)
  view.load()
  input.listen(function(action)
    screen.act(action)
  end)
  local damage
  board, storage_problem, damage = scores.open()
  offer_name(arguments[1] and world.join(arguments[1]))
  show_table(MOTTO, nil, damage)
end

---@param dt number
function love.update(dt)
  dt = math.min(dt, 0.05) -- a stall must not cost a life
  input.update(dt)
  view.update(dt)
  world.update()
  if screen.update then
    screen.update(dt)
  end
end

function love.draw()
  view.sky()
  screen.draw()
end

---@param text string
function love.textinput(text)
  if screen.textinput then
    screen.textinput(text)
  end
end

---@param x number
function love.mousemoved(x)
  if screen.mousemoved then
    screen.mousemoved(x)
  end
end
