-- The screen that shows a recovery code, or takes one that another computer showed.
local entries = require "hiscore.entry"
local view = require "view"
local world = require "world"

local LETTERS, GROUP, ALPHABET = 20, 4, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
local WAITING = "Asking the server…"

---@class starfall.CodePage
---@field text string
---@field choices? string[]
---@field chosen? integer
---@field code? string
---@field entry? hiscore.Entry
---@field group? integer
---@field problem? string

---@param leave fun(name: string?) The name is that of a player who has signed in.
---@return starfall.Screen
return function(leave)
  local name = world.name()
  local menu = {
    text = "A code brings your scores to another computer.",
    choices = { "Enter a code", name and "Show a new code for " .. name },
    chosen = 1,
  }
  local page = menu ---@type starfall.CodePage

  local function show_code()
    local own = { text = WAITING }
    page = own
    world.code(function(code, message)
      own.code, own.problem = code, message and "No code: " .. message
      own.text = code and "Write it down and keep it secret. It replaces any earlier code." or ""
    end)
  end

  local function sign_in()
    local form, waiting = page, { text = WAITING }
    page = waiting
    world.sign_in(form.entry:name(), function(signed_in, message)
      if page == waiting and signed_in then
        leave(signed_in)
      elseif page == waiting then
        page, form.problem = form, "Not signed in: " .. message
      end
    end)
  end

  return {
    draw = function()
      view.codes(page)
      view.problem(page.problem)
    end,
    textinput = function(text)
      if page.entry then
        page.entry:type(text)
      end
    end,
    act = function(action)
      if page ~= menu and action == "cancel" then
        page = menu
      elseif page.entry and action == "confirm" then
        sign_in()
      elseif page.entry and page.entry[action] then
        page.entry[action](page.entry)
      elseif page ~= menu then
        return
      elseif action == "up" or action == "down" then
        menu.chosen = menu.chosen % #menu.choices + 1
      elseif action == "confirm" and menu.chosen == 2 then
        show_code()
      elseif action == "confirm" then
        local entry = entries.new { length = LETTERS, alphabet = ALPHABET }
        page = { text = "Play on as the player whose code you have.", entry = entry, group = GROUP }
      elseif action == "cancel" or action == "page" then
        leave()
      end
    end,
  }
end
