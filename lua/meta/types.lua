---@meta _
-- The options that the C module takes and the tables that it returns.

---@alias hiscore.Id string|integer

---A sort key's value. An "integer" column also takes decimal strings, and returns them from 2^53
---up on a Lua without integers.
---@alias hiscore.Key number|string

---@alias hiscore.ErrorCode
---| "invalid" # a value was refused
---| "parse" # a file's content was refused
---| "not_found"
---| "io"
---| "busy" # the wait for a lock timed out
---| "sealed"
---| "corrupt"
---| "schema"
---| "network"
---| "memory"
---| "uncertain" # the write may or may not have been stored

---@alias hiscore.Outcome
---| "added"
---| "updated"
---| "unchanged" # the player's row was as good or better
---| "missed" # the board is full of rows as good or better
---| "duplicate" # from `submit_once`: the retry key was already spent
---| "removed" # from `modify`

---@class hiscore.Column
---@field [1] string the name
---@field type? "number"|"integer"|"duration"|"time"|"string" default "number"; the id's "string"
---@field min? hiscore.Key
---@field max? hiscore.Key
---@field default? number|string for a submit that leaves the column out; "now" stamps a time
---@field decimals? integer 0 to 9: the places that a number or a duration is rounded to
---@field label? string its heading in files and tables
---@field sum? boolean false: replaced, not added, under `keep = "sum"`

---`on_error = "skip"` reports bad lines and loads the others. "recover" also sets aside a file that
---is not text.
---@class hiscore.TextOptions
---@field format? "tsv"|"csv"|string or a template such as "{name}: {score}"
---@field header? boolean a first row of labels; written by default, detected when reading
---@field decimal? "."|"," the decimal mark when reading; default "."
---@field encoding? "utf-8"|"utf-16le"|"utf-16be"|"windows-1252" when reading; UTF-8 by default
---@field on_error? "fail"|"skip"|"recover" default "fail"

---@class hiscore.Options: hiscore.TextOptions
---@field order? string[] up to 5 keys such as "score" or "time asc"; default { "score" }
---@field columns? (string|hiscore.Column)[] up to 32; default the id, then the keys
---@field id? string|false the column that identifies a player; default "name"
---@field keep? "all"|"best"|"last"|"sum"|"first" what a player's next submit does; default "all"
---@field capacity? integer the most rows held
---@field ties? "ordinal"|"competition"|"dense" 1 2 3 4 (default), 1 2 2 4, or 1 2 2 3
---@field name_length? integer string ids are cut to this many visible characters
---@field starters? table<string, any>[] the rows that a new board begins with
---@field groups? string[] up to 4 string or integer columns to rank within
---@field remember? integer the seconds that a retry key is kept at least; default 7 days
---@field create? boolean false gives "not_found" instead of a new file or stored board
---@field timeout? number the longest wait for a stored board, in seconds; default 5
---@field sync? boolean false skips the flush to disk

---@class hiscore.FormatOptions
---@field first? integer
---@field last? integer
---@field columns? string[] may include "rank" and "position"
---@field widths? integer[]|table<string, integer> by place or by column name

---A copy of a row: its columns by name, and where it stands.
---@class hiscore.Row
---@field rank integer its number under `ties`
---@field position integer its place in the list, from 1
---@field group_rank? integer from `among`: its rank among those players
---@field [string] any

---@class hiscore.SkippedLine
---@field line integer
---@field reason string
---@field text string

---@class hiscore.Report
---@field rows integer how many were read
---@field dropped integer how many of them `keep` or `capacity` left out
---@field skipped hiscore.SkippedLine[]
---@field ignored string[] the labels of columns that the board does not have
---@field set_aside? string where "recover" moved a file that was not text
