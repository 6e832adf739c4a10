-- Starfall: the arcade flow of table -> play -> game over -> name entry -> table.
-- From the project's root: make LUA=luajit && love examples/love [URL]
-- A server's URL adds a world table. To ship the game, copy what `make dist` puts in
-- build/dist/love/ beside this file.
if not love.filesystem.getInfo("hiscore") then -- a shipped game does not need this block
  local folder = love.filesystem.getSource() .. "/../"
  local use_checkout = loadfile(folder .. "checkout.lua")
  local not_built = use_checkout and use_checkout(folder)
  assert(not not_built, not_built)
end

local Round = require "round"
local input = require "input"
local scores = require "scores"
local view = require "view"
local world = require "world"

---@class starfall.Screen
---@field draw fun()
---@field act fun(action: starfall.Action)
---@field update? fun(dt: number)
---@field textinput? fun(text: string)
---@field mousemoved? fun(x: number)

local board ---@type hiscore.Board
local storage_problem ---@type string?
local screen ---@type starfall.Screen
-- One for the whole run, so that the name is offered again after the next game.
local entry = require("hiscore.entry").new { length = scores.NAME_LENGTH }

local play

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
      if action == "confirm" then
        play()
      elseif action == "cancel" then
        love.event.quit()
      end
    end,
  }
end

---@param score integer
---@param rank integer|false|nil In the local table.
local function ask_name(score, rank)
  local problem
  screen = {
    draw = function()
      view.name_entry(score, rank, entry, problem ~= nil)
      view.problem(problem or storage_problem)
    end,
    textinput = function(text)
      entry:type(text)
    end,
    act = function(action)
      if action == "cancel" then
        show_table(("Your %d was not recorded"):format(score))
      elseif action ~= "confirm" then
        entry[action](entry) -- up, down, left, right or erase
      elseif table.concat(entry:letters()):find("[^ ]") then
        local name, finished, position = entry:name(), true, nil
        if rank then
          finished, problem, position = scores.record(board, name, score)
        end
        if finished then
          world.record(name, score)
          show_table(("You scored %d"):format(score), position, problem)
        end
      end
    end,
  }
end

---@param score integer
local function game_over(score)
  local rank = score > 0 and board:qualifies(score)
  if rank or score > 0 and world.is_joined() then
    ask_name(score, rank)
  else
    show_table(("Game over: %d is not a high score"):format(score))
  end
end

function play()
  local round = Round.new()
  local leader = board:at(1)
  screen = {
    draw = function()
      view.round(round, leader and leader.score or 0)
    end,
    update = function(dt)
      round:update(dt, input.steering())
      if round.lives == 0 then
        game_over(round.score)
      end
    end,
    mousemoved = function(x)
      round:move_to(x)
    end,
    act = function(action)
      if action == "cancel" then
        game_over(round.score)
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
  if arguments[1] then
    entry:type(world.join(arguments[1]) or "")
  end
  show_table("Catch the stars. Drop three and it is over.", nil, damage)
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
