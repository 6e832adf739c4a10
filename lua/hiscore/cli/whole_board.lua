-- Makes a board that appears with all its rows or not at all, even if the command is killed.
local copy = require "hiscore.private.copy"
local database_store = require "hiscore.private.database"
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"
local staging = require "hiscore.cli.staging"
local stores = require "hiscore.cli.stores"

local ABANDONED_AFTER = "86400" -- seconds

-- A user who may not rename keys can still copy a sorted set, which only takes longer.
local PUBLISH = [[
if redis.call("EXISTS", KEYS[2]) == 1 or redis.call("EXISTS", KEYS[1]) == 0 then return 0 end
local lasts = type(redis.pcall("PERSIST", KEYS[1])) == "number"
if not lasts or redis.pcall("RENAMENX", KEYS[1], KEYS[2]) ~= 1 then
  redis.call("ZUNIONSTORE", KEYS[2], 1, KEYS[1])
end
return 1]]

---Fills a key that no list names, in the board's own slot of a cluster, and then renames it.
---@param store any
---@param name string
---@param build fun(store: hiscore.Store, on_open: function)
local function build_on_redis(store, name, build)
  local catalogue = store.catalogue
  local server, key = catalogue.server, catalogue:key_of(name)
  local stamp = ("%d-%s"):format(os.time(), tostring({}):sub(-8))
  local partial = ("%s\t{%s} partial %s"):format(key, key, stamp)
  local unlisted = setmetatable({}, { __index = catalogue })
  function unlisted.key_of()
    return partial
  end
  function unlisted.on_names()
    return 1
  end
  local function discard()
    server:command(partial, { "UNLINK", partial }, true)
  end
  failure.guard(function()
    build(database_store.new(unlisted, store.defaults), function()
      server:command(partial, { "EXPIRE", partial, ABANDONED_AFTER }, true)
    end)
    failure.check(catalogue:on_names("SADD", name)) -- which counts only once the board exists
    if failure.check(server:command(key, { "EVAL", PUBLISH, "2", partial, key }, true)) ~= 1 then
      failure.stop('the board "%s" was made by another process meanwhile', name)
    end
  end, discard)
  discard()
end

---@param found hiscore.cli.Place without a board
---@param options hiscore.Options
---@param fill fun(board: hiscore.Board) takes one write for a file
return function(found, options, fill)
  if found.is_file then
    local board = stores.close_later((failure.check(hiscore.open(found:file_path(), options))))
    fill(board)
    if #board == 0 then -- only a write makes the file
      failure.check(board:save(found:file_path()))
    end
    return
  end
  local name = failure.check(hiscore._internal.stores.clean_board_name(found.board_name))
  local function build(store, on_open)
    local board = stores.close_later((failure.check(store:board(name, options))))
    if on_open then
      on_open()
    end
    fill(board)
    board:close()
  end
  local target = found.store --[[@as any]]
  if found.location.kind == "redis" then
    build_on_redis(target, name, build)
  elseif not target then
    staging.build(found.location, nil, build)
  else
    staging.borrow(function(
      store --[[@as any]]
    )
      build(store)
      failure.check(copy(rawget(store, "catalogue"), target.catalogue, nil, true))
    end)
  end
end
