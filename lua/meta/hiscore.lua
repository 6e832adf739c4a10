---@meta hiscore
-- Annotations of the C module, for editors and the type checker. Never loaded.
-- luacheck: no unused

---High-score tables. A programmer's mistake raises; a bad value, a bad file or a failed write
---returns `nil, message, code` and changes nothing.
---@class hiscore
---@field _VERSION string the release
---@field _internal hiscore.Internal for the bundled submodules; may change in any release
local hiscore = {}

---A new board in memory.
---@param options? hiscore.Options
---@return hiscore.Board
function hiscore.new(options) end

---A board in memory, filled from a file.
---@param path string
---@param options? hiscore.Options
---@return hiscore.Board? board
---@return hiscore.Report|string report_or_message
---@return hiscore.ErrorCode? code
function hiscore.load(path, options) end

---Whether two paths lead to one existing file, through links or not.
---@param path string
---@param other_path string
---@return boolean
function hiscore.same_file(path, other_path) end

---A board in memory, filled from a string.
---@param text string
---@param options? hiscore.Options
---@return hiscore.Board? board
---@return hiscore.Report|string report_or_message
---@return hiscore.ErrorCode? code
function hiscore.parse(text, options) end

---A board kept in a file: each write is saved before it returns. The first one creates the file.
---@param path string
---@param options? hiscore.Options
---@return hiscore.Board? board
---@return hiscore.Report|string report_or_message
---@return hiscore.ErrorCode? code
function hiscore.open(path, options) end

---A store that keeps each of its boards as a file in one folder. Creates nothing by itself.
---@param path string
---@param options? { timeout?: number, sync?: boolean } defaults for its boards
---@return hiscore.Store? store
---@return string? message
---@return hiscore.ErrorCode? code
function hiscore.folder(path, options) end

---Seconds as a clock shows them: 66.03 gives "1:06.030".
---@param seconds number
---@param options? { decimals?: integer } 0 to 9; default 3
---@return string
function hiscore.format_duration(seconds, options) end

---A name without case, accents or invisible characters: for searching, not for storing.
---@param name string
---@return string? folded nil if the name is not UTF-8
---@return string? message
---@return hiscore.ErrorCode? code
function hiscore.fold(name) end

---Boards by name.
---@class hiscore.Store
local Store = {}

---Opens a board, and creates it if there is none, unless `create` is false.
---@param name string any valid string id
---@param options? hiscore.Options
---@return hiscore.Board? board
---@return hiscore.Report|string|nil report_or_message only a folder gives a report
---@return hiscore.ErrorCode? code
function Store:board(name, options) end

---The names of the stored boards, in byte order.
---@param prefix? string lists only the names that start with it
---@return string[]
function Store:names(prefix) end

---Deletes a board. Later writes to it fail with "not_found".
---@param name string
---@return boolean? dropped false if there was none
---@return string? message
---@return hiscore.ErrorCode? code
function Store:drop(name) end

---Changes a stored board's labels, bounds and `remember`, for every process. Not for folders.
---@param name string
---@param options hiscore.Options only what changes
---@return true? done
---@return string? message
---@return hiscore.ErrorCode? code
function Store:alter(name, options) end

---Removes a player from every board, sealed ones too. Safe to repeat. Not for folders.
---@param id hiscore.Id
---@return integer? count of rows
---@return string? message
---@return hiscore.ErrorCode? code
function Store:erase(id) end

---Copies every board into an empty store, with its options, seal and retry keys. Not for folders.
---@param target hiscore.Store
---@param progress? fun(rows_done: integer, rows_total: integer, name: string)
---@return integer? count of boards
---@return string? message
---@return hiscore.ErrorCode? code
function Store:copy(target, progress) end

---Boards already opened stay usable.
---@return true
function Store:close() end

return hiscore
