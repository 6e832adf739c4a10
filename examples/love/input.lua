-- Turns the keyboard and any gamepad into the same few actions.
local input = {}

---@alias starfall.Action "confirm"|"cancel"|"erase"|"page"|"watch"|"left"|"right"|"up"|"down"

local KEYS = {
  ["return"] = "confirm",
  kpenter = "confirm",
  escape = "cancel",
  backspace = "erase",
  tab = "page",
  w = "watch",
  left = "left",
  right = "right",
  up = "up",
  down = "down",
}
local BUTTONS = {
  a = "confirm",
  start = "confirm",
  b = "cancel",
  x = "erase",
  y = "page",
  rightshoulder = "watch",
}
local STICK = {
  left = { axis = "leftx", sign = -1 },
  right = { axis = "leftx", sign = 1 },
  up = { axis = "lefty", sign = -1 },
  down = { axis = "lefty", sign = 1 },
}
-- Not left and right, which are often still held when a game ends.
local REPEATS = { erase = true, up = true, down = true }
local FIRST_REPEAT, NEXT_REPEAT = 0.4, 0.1
local PUSHED, RELEASED = 0.6, 0.4 -- apart, so that a trembling stick acts once

local keys_down = {} ---@type table<string, boolean>
local until_repeat = {} ---@type table<string, number> for each direction that a gamepad holds
local act ---@type fun(action: starfall.Action)

---What was last used or plugged in, and so what the hints should name.
input.device = "keyboard" ---@type "keyboard"|"gamepad"

---@param handler fun(action: starfall.Action)
function input.listen(handler)
  act = handler
  love.keyboard.setKeyRepeat(true)
end

---@param direction string
---@return boolean
local function is_pushed(direction)
  local stick, threshold = STICK[direction], until_repeat[direction] and RELEASED or PUSHED
  for _, pad in ipairs(love.joystick.getJoysticks()) do
    local tilt = pad:getGamepadAxis(stick.axis) * stick.sign
    if tilt > threshold or pad:isGamepadDown("dp" .. direction) then
      return true
    end
  end
  return false
end

---@param dt number
function input.update(dt)
  for direction in pairs(STICK) do
    local wait = until_repeat[direction]
    if not is_pushed(direction) then
      until_repeat[direction] = nil
    elseif not wait or wait <= 0 and REPEATS[direction] then
      until_repeat[direction] = wait and NEXT_REPEAT or FIRST_REPEAT
      input.device = "gamepad"
      act(direction)
    else
      until_repeat[direction] = wait - dt
    end
  end
end

---@return integer direction -1 for left, 1 for right, or 0.
function input.steering()
  local left, right = keys_down.left or until_repeat.left, keys_down.right or until_repeat.right
  return (right and 1 or 0) - (left and 1 or 0)
end

---@param key string
---@param repeated boolean
function love.keypressed(key, _, repeated)
  local action = KEYS[key]
  input.device, keys_down[key] = "keyboard", true
  if action and (not repeated or REPEATS[action]) then
    act(action)
  end
end

---@param key string
function love.keyreleased(key)
  keys_down[key] = nil
end

---@param button string
function love.gamepadpressed(_, button)
  input.device = "gamepad"
  if BUTTONS[button] then
    act(BUTTONS[button])
  end
end

---LÖVE also calls this for each joystick that is there at the start.
---@param joystick table
function love.joystickadded(joystick)
  input.device = joystick:isGamepad() and "gamepad" or input.device
end

function love.joystickremoved()
  input.device = "keyboard"
end

return input
