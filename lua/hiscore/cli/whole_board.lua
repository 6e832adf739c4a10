-- Makes a board that appears with all its rows or not at all, even if the command is killed.
local copy = require "hiscore.private.copy"
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"
local rows = require "hiscore.game.rows"
local staging = require "hiscore.cli.staging"
local stores = require "hiscore.cli.stores"

---@param found hiscore.cli.Place without a board
---@param options hiscore.Options
---@param fill fun(board: hiscore.Board) takes one write for a file
return function(found, options, fill)
  if found.is_file then
    local board = stores.close_later(hiscore.open(found:file_path(), options))
    fill(board)
    if #board == 0 then -- only a write makes the file
      failure.check(board:save(found:file_path()))
    end
    return
  end
  local name = failure.check(hiscore._internal.stores.clean_board_name(found.board_name))
  local function build(store, on_open)
    local board = stores.close_later(store:board(name, options))
    if on_open then
      on_open()
    end
    fill(board)
    board:close()
  end
  local target = found.store --[[@as any]]
  if found.location.kind == "redis" then
    if not failure.check(target.catalogue:build(name, target.defaults, build)) then
      failure.stop('the board "%s" was made by another process meanwhile', name)
    end
  elseif not target then
    staging.build(found.location, nil, build)
  else
    staging.borrow(function(store)
      build(store)
      local catalogue = rawget(store, "catalogue")
      if found.game and rows.are_players(options) then -- as the game's store would have done
        failure.check(catalogue:index(name))
      end
      failure.check(copy(catalogue, target.catalogue, nil, "add"))
    end)
  end
end
