-- Starfall: the arcade flow of table -> play -> game over -> name entry -> table.
-- From the project's root: make LUA=luajit && LUA_CPATH='build/jit/?.so' love examples/love
-- For a world table too, add LUA_PATH='lua/?.lua;;' and a server's URL as the last argument.
local Round = require "round"
local scores = require "scores"
local utf8 = require "utf8"
local view = require "view"
local world = require "world"

---@class starfall.Screen
---@field draw fun()
---@field update? fun(dt: number)
---@field keypressed fun(key: string)
---@field textinput? fun(text: string)
---@field mousemoved? fun(x: number)

local board ---@type hiscore.Board
local storage_problem ---@type string?
local screen ---@type starfall.Screen
local held = {} ---@type table<string, boolean>
local name = "" -- offered again after the next game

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
    keypressed = function(key)
      if key == "return" then
        play()
      elseif key == "escape" then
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
      view.name_entry(score, rank, name)
      view.problem(problem or storage_problem)
    end,
    textinput = function(text)
      if utf8.len(name .. text) <= scores.NAME_LENGTH then
        name = name .. text
      end
    end,
    keypressed = function(key)
      if key == "backspace" and name ~= "" then
        -- A whole character: LÖVE raises if asked to draw part of one.
        name = name:sub(1, utf8.offset(name, -1) - 1)
      elseif key == "return" and name:find("%S") then
        local finished, position = true, nil
        if rank then
          finished, problem, position = scores.record(board, name, score)
        end
        if finished then
          world.record(name, score)
          show_table(("You scored %d"):format(score), position, problem)
        end
      elseif key == "escape" then
        show_table(("Your %d was not recorded"):format(score))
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
      round:update(dt, (held.right and 1 or 0) - (held.left and 1 or 0))
      if round.lives == 0 then
        game_over(round.score)
      end
    end,
    mousemoved = function(x)
      round:move_to(x)
    end,
    keypressed = function(key)
      if key == "escape" then
        game_over(round.score)
      end
    end,
  }
end

---@param arguments string[]
function love.load(arguments)
  love.keyboard.setKeyRepeat(true)
  view.load()
  board, storage_problem = scores.open()
  if arguments[1] then
    name = world.join(arguments[1]) or name
  end
  show_table("Catch the stars. Drop three and it is over.")
end

---@param dt number
function love.update(dt)
  dt = math.min(dt, 0.05) -- a stall must not cost a life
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

---@param key string
---@param repeated boolean
function love.keypressed(key, _, repeated)
  held[key] = true
  if not repeated or key == "backspace" then
    screen.keypressed(key == "kpenter" and "return" or key)
  end
end

---@param key string
function love.keyreleased(key)
  held[key] = nil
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
