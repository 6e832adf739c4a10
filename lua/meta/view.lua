---@meta _
-- The methods that read, which a board and a group's view both have.
-- luacheck: no unused

---Rows, best first. Ranges include both ends and are clipped to the rows. Under `keep = "all"`,
---an id stands for that player's best row.
---@class hiscore.View: userdata
---@operator len: integer
local View = {}

---The rank that these keys would give a new player. Takes them in `order`, or in a table.
---@param ... hiscore.Key|table<string, any>
---@return integer|false|nil rank false if they would miss the board
---@return string? message
---@return hiscore.ErrorCode? code
function View:qualifies(...) end

---The number of rows, or of those whose first key is from `low` to `high`.
---@param low? hiscore.Key
---@param high? hiscore.Key
---@return integer
function View:count(low, high) end

---@param id hiscore.Id
---@return integer?
function View:rank(id) end

---The player's keys, in `order`.
---@param id hiscore.Id
---@return hiscore.Key? ...
function View:score(id) end

---@param id hiscore.Id
---@return hiscore.Row?
function View:get(id) end

---@param position integer
---@return hiscore.Row?
function View:at(position) end

---@param count? integer default 10
---@return hiscore.Row[]
function View:top(count) end

---@param first? integer
---@param last? integer
---@return hiscore.Row[]
function View:range(first, last) end

---@param number integer from 1
---@param size? integer default 10
---@return hiscore.Row[] rows
---@return integer pages
function View:page(number, size) end

---A player and their neighbours. Near an end of the board the window slides instead of shrinking.
---@param id hiscore.Id
---@param above? integer default 2
---@param below? integer default `above`
---@return hiscore.Row[]
function View:around(id, above, below) end

---A row for each of these players who is on the board, with `group_rank`.
---@param ids hiscore.Id[]
---@return hiscore.Row[]
function View:among(ids) end

---The rows whose first key is from `low` to `high`. Either may be infinite.
---@param low? hiscore.Key
---@param high? hiscore.Key
---@param first? integer counted within those rows
---@param last? integer
---@return hiscore.Row[]
function View:between(low, high, first, last) end

---The share of rows that are strictly worse, from 0 to 100.
---@param id hiscore.Id
---@return number?
function View:percentile(id) end

---Iterates over the rank, the id (unless `id = false`) and the keys, creating no tables.
---@param first? integer
---@param last? integer
---@return fun(): integer, any, any, any, any, any, any
function View:each(first, last) end

---The rows in a stable order over any columns. Strings compare without case or accents.
---@param order string[] such as { "name" } or { "level desc", "name" }
---@param first? integer
---@param last? integer
---@return hiscore.Row[]
function View:sorted(order, first, last) end

---An aligned text table.
---@param options? hiscore.FormatOptions
---@return string
function View:format(options) end

---A copy of the board's options. Text and storage options are there only if they were set.
---@return hiscore.Options
function View:options() end

---Replaces a file, atomically, with all rows.
---@param path string
---@param options? hiscore.TextOptions
---@return true? saved
---@return string? message
---@return hiscore.ErrorCode? code
function View:save(path, options) end

---All rows as the text of a file.
---@param options? hiscore.TextOptions
---@return string? text
---@return string? message
---@return hiscore.ErrorCode? code
function View:serialize(options) end

---Takes in what other writers have stored. Like any read, it raises if storage fails.
---@return boolean changed
function View:refresh() end

---Not for files.
---@return boolean
function View:is_sealed() end
