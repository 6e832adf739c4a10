---@meta hiscore.http
-- The private binding to libmicrohttpd, in csrc/http/.

local http = {}

---@class hiscore.http.Request
---@field method string
---@field path string decoded
---@field query string[] names and values by turns, decoded
---@field headers table<string, string> by lower-case name; repeats are joined with ", "
---@field body? string nil if it is over the limit
---@field address string the peer's
---@field network string its address, or for IPv6 its /64

---@class hiscore.http.Settings
---@field address string
---@field port integer 0 takes a free one
---@field body number the most bytes
---@field connections number
---@field timeout number seconds for a request with its reply, and for the wait before one; those
---between `handle` and `reply` do not count
---@field proxies string results of `range`, joined
---@field certificate? string PEM
---@field key? string PEM

---Serves until SIGTERM or SIGINT, and then finishes the requests in hand.
---@param settings hiscore.http.Settings
---@param handle fun(request: hiscore.http.Request) sees to it that `reply` is called, then or later
---@param on_listening fun(port: integer)
---@param on_tick fun(is_idle: boolean) called each second, and soon after the last request
---@param turn fun(): number, integer[] called before each wait; as `tasks.turn`
---@return true? stopped
---@return string? message why it could not start
function http.serve(settings, handle, on_listening, on_tick, turn) end

---Only a request's first reply counts. One that cannot be made closes the connection.
---@param request hiscore.http.Request
---@param status? integer
---@param headers? table<string, string>
---@param body? string
---@param opening? string takes the place of the body's first byte, and a line end then follows it
function http.reply(request, status, headers, body, opening) end

---@param text string
---@return string? address in its one spelling; nil if the text is no numeric address
---@return string? network
function http.address(text) end

---@param address string
---@param bits? integer how many leading ones count; all by default
---@return string? # packed; nil unless the address is numeric and has that many bits
function http.range(address, bits) end

---@param address string
---@param ranges string results of `range`, joined
---@return boolean
function http.is_within(address, ranges) end

---@param text string
---@return boolean is_written false if it would have had to wait
function http.try_stderr(text) end

---@param mask integer
---@return integer previous
function http.umask(mask) end

---@param path string
---@return string # the path itself, if it leads nowhere
function http.full_path(path) end

---Forks a process that runs programs, one at a time: see csrc/http/keeper.h.
---@return integer? descriptor, integer? pid
function http.start_keeper() end

---@param descriptor integer
---@param words string the arguments and then all the variables, each with a NUL after it
---@param argument_count integer
---@param input string
---@param seconds number
---@param memory number bytes for each process
---@return boolean # false if the keeper has gone
function http.order(descriptor, words, argument_count, input, seconds, memory) end

---@param descriptor integer
---@param waits? boolean
---@return string|false|nil problem empty for none; nil while it runs; false if the keeper has gone
---@return string? output, string? errors
function http.report(descriptor, waits) end

---@param descriptor integer
---@param pid integer
function http.end_keeper(descriptor, pid) end

return http
