---@meta
-- `hiscore._internal`, by who uses it. csrc/binding/internal.c and codec.c describe each function.

---@class hiscore.Internal
---@field programs hiscore.ForPrograms
---@field values hiscore.ValueChecks
---@field stores hiscore.ForStores
---@field sqlite { backend_version: integer, attach: function, make_folders: function }
---@field redis hiscore.ForRedis
---@field specs { verify: function, memory: function }

---`open` and `load` give no advice about options, and `load` has `lines` in its report.
---@class hiscore.ForPrograms
---@field open fun(path: string, options: table): hiscore.Board?, any, hiscore.ErrorCode?
---@field load fun(path: string, options: table): hiscore.Board?, any, hiscore.ErrorCode?
---@field parse fun(text: string, options: table, path: string): hiscore.Board?, any, any
---@field refresh fun(board: hiscore.Board): true?, string?, hiscore.ErrorCode?
---@field character_classes fun(text: string): string?
---@field survey fun(path: string, options: table, text: string?): hiscore.Findings?, any, any
---@field parse_value fun(text: string, type: string): number|string?
---@field back_up fun(path: string): true?, string?, string?
---@field save_text fun(path: string, text: string): true?, string?, string?
---@field strays fun(folder: string): string?, string?, string?
---@field board_path fun(folder: string, name: string): string?, string?, string?

---@class hiscore.ValueChecks
---@field clean_id fun(id: string, name_length: integer?): string?, string?, hiscore.ErrorCode?
---@field rows_json fun(rows: any, names: any, columns: any, ...: any): string, string
---@field row_checker fun(options: table?): fun(row: table): table?, string?, hiscore.ErrorCode?

---A list of columns, each with the counts that csrc/text/findings.h describes.
---@class hiscore.Findings: table[]
---@field rows integer
---@field width integer
---@field separator string
---@field untitled? string
---@field language? string
---@field header? "bare"|"quoted"

---@alias hiscore.OptionList { name: string, scope: "local"|"fixed"|"shaping", default: any }[]

---For a bad option, `check_options` and `new` raise the table `{ mistake = message }`.
---@class hiscore.ForStores
---@field options table<"board"|"column"|"store", hiscore.OptionList>
---@field check_options fun(options: table?): table
---@field new fun(options: table?): hiscore.Board
---@field is_stale fun(board: hiscore.Board): boolean?
---@field clean_board_name fun(name: string): string?, string?, hiscore.ErrorCode?

---@class hiscore.MethodParts
---@field read function
---@field action string
---@field is_on_views boolean
---@field refuse function

---@class hiscore.ForRedis
---@field methods table<string, hiscore.MethodParts>
---@field read_verdict function
---@field default_remember integer
---@field codec fun(options: table, fields: string[]): hiscore.Codec
---@field close fun(codec: hiscore.Codec)
---@field process_id fun(): integer
---@field proxy fun(metatable: table): any

---@class hiscore.Request: string[]
---@field ids? string[]
---@field rows? userdata
---@field count? integer
---@field page_size? integer
---@field token? string the retry key of `submit_once`
---@field is_sealed? true
---@field value? string

---@class hiscore.Codec
---@field submit function
---@field update function
---@field id function
---@field taken function
---@field keys function
---@field rows function
---@field fill function
---@field modify function
---@field check function
---@field amounts function
---@field sum_rule function
---@field stored_keys function
---@field plan_merge function
