-- Changes to one player's rows on one stored board. None reads the board's other rows.
--
-- A row that is set aside has a mark, which is a stored format: "removed", or "banned" with
-- anything after it.
local Lines = require "hiscore.private.lines"
local Replays = require "hiscore.game.replays"
local definitions = require "hiscore.private.definitions"
local failure = require "hiscore.private.failure"

local check = failure.check

local rows = { REMOVED = "removed", BANNED = "banned" }

---@class hiscore.game.Row
---@field id? string
---@field arrival? integer nil for one that arrives now
---@field line string
---@field aside? string

---@param storage hiscore.game.Storage
---@param name string
---@return hiscore.Definition? # nil if there is no such board
function rows.definition(storage, name)
  local id, text = check(storage.catalogue:find(name))
  return id and check(definitions.stored(name, text)) or nil
end

---Whether the rows of a board with those options could be a game's players'.
---@param options hiscore.Options
---@return boolean
function rows.are_players(options)
  local column = options.id == "player" and definitions.find_column(options, "player")
  return column and column.type == "string" or false
end

---The catalogue's `exchange`, after which a replay goes if its last row has.
---@param storage hiscore.game.Storage
---@param name string
---@param seen table<string, hiscore.game.Row[]>
---@param own hiscore.game.Row[]
---@return boolean
local function exchange(storage, name, seen, own)
  local starts, count = {}, 0
  for _, list in pairs(seen) do
    for _, row in ipairs(list) do
      count = count + 1
      for id in row.line:gmatch(Replays.ID) do
        starts[#starts + 1] = name .. "/" .. id
      end
    end
  end
  return (
    storage.replays:guard(#own < count and starts or {}, function()
      return check(storage.catalogue:exchange(name, seen, own))
    end)
  )
end

---Has `edit` change a copy of the player's rows, and again if another process gets in between.
---@param storage hiscore.game.Storage
---@param name string
---@param id string
---@param edit fun(own: hiscore.game.Row[]): integer how many it changed
---@return integer changed
function rows.change(storage, name, id, edit)
  while true do
    local seen, own = check(storage.catalogue:rows_of(name, id)), {}
    for i, row in ipairs(seen or {}) do
      own[i] = { id = id, arrival = row.arrival, line = row.line, aside = row.aside }
    end
    local changed = seen and edit(own) or 0
    if changed == 0 or exchange(storage, name, { [id] = seen }, own) then
      return changed
    end
  end
end

---@param row hiscore.game.Row
---@param mark string
---@return boolean
local function has_mark(row, mark)
  return row.aside ~= nil and row.aside:sub(1, #mark) == mark
end

---A removal also takes over the rows of a ban, so that lifting the ban leaves them aside.
---@param storage hiscore.game.Storage
---@param name string
---@param id string
---@param mark string
---@return integer count
function rows.set_aside(storage, name, id, mark)
  return rows.change(storage, name, id, function(own)
    local count = 0
    for _, row in ipairs(own) do
      if not row.aside or mark == rows.REMOVED and has_mark(row, rows.BANNED) then
        row.aside, count = mark, count + 1
      end
    end
    return count
  end)
end

---Joins the rows that are not aside into one, as if they had been submitted in their order. One
---that would make a total overflow is set aside.
---@param own hiscore.game.Row[] by arrival
---@param lines hiscore.Lines
---@param stops? boolean at such a row instead
---@return boolean is_done
local function join(own, lines, stops)
  local held, at = nil, 1
  while own[at] do
    local row = own[at]
    if row.aside then
      at = at + 1
    elseif not held then
      held, at = row, at + 1
    else
      local line, keys, code = lines:submit(check(lines:values(row.line)), held.line)
      if code == "invalid" and stops then
        return false
      elseif code == "invalid" then
        row.aside = rows.REMOVED
      else
        check(line, keys, code)
        held.arrival = keys == lines:keys(held.line) and held.arrival or row.arrival
        held.line = line
        table.remove(own, at)
      end
    end
  end
  return true
end

---@param storage hiscore.game.Storage
---@param name string
---@param id string
---@param mark string
---@return integer count
function rows.bring_back(storage, name, id, mark)
  local definition = rows.definition(storage, name)
  if not definition then
    return 0
  end
  local options = definition.options
  local count = rows.change(storage, name, id, function(own)
    local count = 0
    for _, row in ipairs(own) do
      if has_mark(row, mark) then
        row.aside, count = nil, count + 1
      end
    end
    if count > 0 and options.keep ~= "all" then
      join(own, Lines.new(Lines.unbounded(options), definition.fields))
    end
    return count
  end)
  -- Also when nothing came back, since an earlier try may have been cut short here.
  local capacity = options.capacity
  if capacity and (check(storage.catalogue:count(name, capacity + 1)) or 0) > capacity then
    local board = check(storage.store:board(name, { create = false }))
    storage.replays:guard({ Replays.are_in(options) and name .. "/" or nil }, function()
      check(board:remove_range(capacity + 1, board:count()))
    end)
    board:close()
  end
  return count
end

---@param storage hiscore.game.Storage
---@param name string
---@param id string
---@return integer count
function rows.destroy(storage, name, id)
  return rows.change(storage, name, id, function(own)
    local count = #own
    for i = count, 1, -1 do
      own[i] = nil
    end
    return count
  end)
end

---Gives one id's rows to another, in one step. Those that are aside stay so.
---@param storage hiscore.game.Storage
---@param name string
---@param from string
---@param into string
---@param bounded? hiscore.game.Board then none moves if a total would pass a bound, or overflow
---@return integer moved
local function hand_over(storage, name, from, into, bounded)
  local catalogue = storage.catalogue
  while true do
    local given = check(catalogue:rows_of(name, from))
    local definition = given and given[1] and rows.definition(storage, name)
    if not definition then
      return 0
    end
    local lines, own = Lines.new(Lines.unbounded(definition.options), definition.fields), {}
    local seen = { [from] = given, [into] = check(catalogue:rows_of(name, into)) or {} }
    for id, list in pairs(seen) do
      for _, row in ipairs(list) do
        local line = id == into and row.line or check(lines:update({ player = into }, row.line))
        own[#own + 1] = { id = into, arrival = row.arrival, line = line, aside = row.aside }
      end
    end
    table.sort(own, function(a, b)
      return a.arrival < b.arrival
    end)
    if bounded and bounded.can_refuse_totals then
      lines = Lines.new(definition.options, definition.fields)
    end
    if definition.options.keep ~= "all" and not join(own, lines, bounded ~= nil) then
      return 0
    elseif exchange(storage, name, seen, own) then
      return #given
    end
  end
end

---@param storage hiscore.game.Storage
---@param name string
---@return boolean # whether it, or the board whose period it is, is sealed
local function is_sealed(storage, name)
  local whole = name:match("^(.-)@")
  return select(3, check(storage.catalogue:find(name))) or whole and is_sealed(storage, whole)
end

---A player's own merge changes a stored board only while their scores could. The command does not
---know when a board closes, so it finds none open.
---@param game hiscore.game.Game
---@param name string
---@return hiscore.game.Board? # the served board, if that stored one still takes scores
local function open_board(game, name)
  local now, board, key = os.time(), game:locate(name)
  local is_open = board
    and board.rules.is_served
    and now - (board.rules.closes or now) <= board.rules.grace
    and not board:is_past(board:part(key, now), now)
  return is_open and not is_sealed(game.storage, name) and board or nil
end

---Makes a player's rows agree with their state, and hands them those of all who were merged into
---them. On Redis a submit, a merge, a ban and its end can overlap, so each ends with this, which
---goes on until the player has held still.
---@param game hiscore.game.Game
---@param id string
---@param names? string[] by default, all the boards on which the player has rows
---@param is_merge? boolean then the first pass reads only the rows that can be handed over
---@return integer moved
function rows.settle(game, id, names, is_merge)
  local storage, players, moved, settled = game.storage, game.players, 0, nil
  while true do
    local player = players:follow(players:get(id)) or { id = id, state = "erased", merged = "" }
    local state, ids = player.state, player.merged .. player.id
    if state .. ids == settled then
      return moved
    end
    local move = state == "active" and rows.bring_back
      or state == "banned" and rows.set_aside
      or rows.destroy
    local only_hands_over = is_merge and state == "active" and not settled
    -- The player's own id is last, so that no row can be handed over behind our back.
    for own, star in (only_hands_over and player.merged or ids):gmatch("([^ *]+)(%*?)") do
      for _, name in ipairs(names or check(storage.catalogue:boards_of(own))) do
        local bounded = star == "*" and open_board(game, name) or nil
        local goes = state == "active" and own ~= player.id and (star == "" or bounded)
        if goes or not only_hands_over then
          moved = moved + move(storage, name, own, rows.BANNED)
          moved = moved + (goes and hand_over(storage, name, own, player.id, bounded) or 0)
        end
      end
    end
    settled = state .. ids
  end
end

return rows
