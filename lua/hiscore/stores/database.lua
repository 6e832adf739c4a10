-- The store that SQLite and Redis both present: named boards that remember their options.
local hiscore = require "hiscore"
local probe = require "hiscore.stores.probe"
local stored_options = require "hiscore.stores.stored_options"

local internal = hiscore._internal.stores

-- DEFAULTS has the options that a store takes, and passes on to its boards.
local database_store = { DEFAULTS = {} }
for _, option in ipairs(internal.options.store) do
  database_store.DEFAULTS[option.name] = option.default
end

---A database's list of boards. Each call may instead return nil, a message and a code.
---@class hiscore.Catalogue
---@field find function (name): the board's id and its stored options, or false
---@field define function (name, seen, text, capacity): the id, or false if `seen` is out of date
---@field attach function (name, id, definition): the board
---@field drop function (name): whether there was such a board
---@field names function (): in order
---@field close function

---@class hiscore.DatabaseStore: hiscore.Store
---@field private catalogue hiscore.Catalogue nil once closed
---@field private defaults { timeout: number, sync: boolean? }
local Store = {}
Store.__index = Store

---@param store hiscore.DatabaseStore
---@param name any checked if `has_name`
---@param has_name boolean
local function check_call(store, name, has_name)
  if getmetatable(store) ~= Store then
    error("self must be a store (call methods with a colon), got " .. type(store), 3)
  elseif not rawget(store, "catalogue") then
    error("attempt to use a closed store", 3)
  elseif has_name and type(name) ~= "string" then
    error("name must be a string, got " .. type(name), 3)
  end
end

---Whether a stored board is known to have no rows.
---@param catalogue hiscore.Catalogue
---@param name string
---@param id any
---@param text string its stored options
---@param timeout number
---@return boolean
local function is_empty(catalogue, name, id, text, timeout)
  local definition = stored_options.settle(name, text, stored_options.check(nil), false)
  if not definition then
    return false
  end
  definition.options.timeout = timeout
  local board = catalogue:attach(name, id, definition)
  local count = board and probe.count(board)
  if board then
    board:close()
  end
  return count == 0
end

---Opens a board, and creates it if there is none. Without options it has the ones it was made with.
---@param name string
---@param options? hiscore.Options
---@return hiscore.Board? board
---@return string? message
---@return string? code
function Store:board(name, options)
  check_call(self, name, true)
  local wanted, names_shape = stored_options.check(options)
  local clean, message, code = internal.clean_board_name(name)
  local id, definition = false, nil
  -- `define` gives false if another process changed the options since `find`.
  while clean and id == false do
    local text
    id, text, code = self.catalogue:find(clean)
    if id == nil then
      return nil, text, code
    end
    definition, message, code = stored_options.settle(clean, text, wanted, names_shape)
    if not definition then
      if code == "schema" and is_empty(self.catalogue, clean, id, text, self.defaults.timeout) then
        local advice = "%s. The board is empty, as when a reader opened it first without options:"
          .. " drop it with store:drop(%q), then open it again"
        message = advice:format(message, clean)
      end
      return nil, message, code
    elseif definition.text ~= text then
      id, message, code =
        self.catalogue:define(clean, text, definition.text, definition.options.capacity)
    end
  end
  if not (id and definition) then
    return nil, message, code
  end
  for option in pairs(database_store.DEFAULTS) do
    local given = (options or {})[option]
    definition.options[option] = given
    if given == nil then
      definition.options[option] = self.defaults[option]
    end
  end
  return self.catalogue:attach(clean, id, definition)
end

---As `names`, but returns a failure.
---@private
---@return string[]?, string?, string?
function Store:try_names()
  check_call(self, nil, false)
  return self.catalogue:names()
end

---@return string[] # sorted
function Store:names()
  check_call(self, nil, false)
  local names, message = self.catalogue:names()
  return names or error(message, 2)
end

---@param name string
---@return boolean? existed
---@return string? message
---@return string? code
function Store:drop(name)
  check_call(self, name, true)
  local clean, message, code = internal.clean_board_name(name)
  if not clean then
    return nil, message, code
  end
  return self.catalogue:drop(clean)
end

---Boards already opened stay usable.
---@return true
function Store:close()
  local catalogue = self.catalogue
  self.catalogue = nil
  if catalogue then
    catalogue:close()
  end
  return true
end
Store.__close = Store.close

---@param catalogue hiscore.Catalogue
---@param defaults { timeout: number, sync: boolean? } for its boards
---@return hiscore.DatabaseStore
function database_store.new(catalogue, defaults)
  return setmetatable({ catalogue = catalogue, defaults = defaults }, Store)
end

return database_store
