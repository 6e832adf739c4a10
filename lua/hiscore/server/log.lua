-- The server's log, on standard error. It never waits: a line that finds no room is only counted.
local count = require("hiscore.private.text").count
local http = require "hiscore.http"

local log = {}

local MOST_BYTES = 4000 -- a pipe with any room takes this much at once
local dropped, stamp, stamped_at = 0, "", nil

---@param text string
---@return boolean
local function put(text)
  local now = os.time()
  if now ~= stamped_at then
    stamp, stamped_at = tostring(os.date("!%Y-%m-%dT%H:%M:%SZ ", now)), now
  end
  return http.try_stderr(stamp .. text:sub(1, MOST_BYTES) .. "\n")
end

---@return boolean # whether every dropped line has been owned up to
function log.report_dropped()
  if dropped > 0 and put(("dropped %s of this log"):format(count(dropped, "line"))) then
    dropped = 0
  end
  return dropped == 0
end

---@param text string printable
function log.line(text)
  if not (log.report_dropped() and put(text)) then
    dropped = dropped + 1
  end
end

return log
