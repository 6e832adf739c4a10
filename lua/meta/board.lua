---@meta _
-- The methods of a board, besides those of view.lua.
-- luacheck: no unused

---Rows, best first. Ranges include both ends and are clipped to the board. Under `keep = "all"`,
---an id stands for that player's best row unless a method says otherwise.
---@class hiscore.Board: hiscore.View
---@operator len: integer
local Board = {}

---Takes the id (unless `id = false`) and then the keys in `order`, or a table of columns.
---@param ... hiscore.Id|hiscore.Key|table<string, any>
---@return integer|false|nil rank false if a full board has no room; nil on failure
---@return hiscore.Outcome|string outcome_or_message
---@return integer|hiscore.ErrorCode|nil previous_rank_or_code
---@return integer? position
function Board:submit(...) end

---`submit`, unless the board has seen the retry key, which gives "duplicate". Not for files.
---@param retry_key string 1 to 128 bytes
---@param ... hiscore.Id|hiscore.Key|table<string, any>
---@return integer|false|nil rank false if the player has no row; nil on failure
---@return hiscore.Outcome|string outcome_or_message
---@return integer|hiscore.ErrorCode|nil previous_rank_or_code
---@return integer? position
function Board:submit_once(retry_key, ...) end

---What `submit` would return now. Writes nothing.
---@param ... hiscore.Id|hiscore.Key|table<string, any>
---@return integer|false|nil rank
---@return hiscore.Outcome|string outcome_or_message
---@return integer|hiscore.ErrorCode|nil previous_rank_or_code
---@return integer? position
function Board:preview(...) end

---Reads, changes and writes a player's row atomically. `change` may run more than once. It returns
---the whole new row, false to remove the row, or nil to leave it.
---@param id hiscore.Id
---@param change fun(row: hiscore.Row?): table<string, any>|false|nil
---@return integer|false|nil rank false if the player has no row now; nil on failure
---@return hiscore.Outcome|string outcome_or_message
---@return integer|hiscore.ErrorCode|nil previous_rank_or_code
---@return integer? position
function Board:modify(id, change) end

---Submits another board's rows, such that a second merge changes nothing. Not for `keep = "sum"`.
---@param other hiscore.View
---@return integer? count how many were added or updated
---@return string? message
---@return hiscore.ErrorCode? code
function Board:merge(other) end

---Submits every row, or none.
---@param rows table<string, any>[]
---@return integer? count how many were added or updated
---@return string? message
---@return hiscore.ErrorCode? code
function Board:submit_all(rows) end

---Sets columns regardless of `keep`. A new id renames all of the player's rows.
---@param id hiscore.Id
---@param fields table<string, any>
---@return integer|false|nil rank false for an unknown player
---@return string? message
---@return hiscore.ErrorCode? code
function Board:update(id, fields) end

---Sets columns of one row.
---@param position integer
---@param fields table<string, any>
---@return integer|false|nil rank false if there is no such row
---@return string? message
---@return hiscore.ErrorCode? code
function Board:update_at(position, fields) end

---Removes all of a player's rows.
---@param id hiscore.Id
---@return integer? count
---@return string? message
---@return hiscore.ErrorCode? code
function Board:remove(id) end

---@param position integer
---@return hiscore.Row|false|nil removed false if there is no such row
---@return string? message
---@return hiscore.ErrorCode? code
function Board:remove_at(position) end

---@param first integer
---@param last? integer
---@return integer? count
---@return string? message
---@return hiscore.ErrorCode? code
function Board:remove_range(first, last) end

---@return true? cleared
---@return string? message
---@return hiscore.ErrorCode? code
function Board:clear() end

---Refuses scores from now on, in every process. Updates and removals still work. Not for files.
---@param sealed? boolean false opens the board again
---@return true? done
---@return string? message
---@return hiscore.ErrorCode? code
function Board:seal(sealed) end

---A live view of the rows with that value, with ranks and positions among them.
---@param column string one of the option `groups`
---@param value string|integer
---@return hiscore.View
function Board:group(column, value) end

---The groups that have rows, in order of value.
---@param column string one of the option `groups`
---@return { value: string|integer, count: integer }[]
function Board:groups(column) end

---Frees the board now instead of at collection. Using it or its views afterwards raises.
---@return true
function Board:close() end
