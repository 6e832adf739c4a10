-- The server's log, on standard error. Lines gather until `flush`, which never waits: a line that
-- finds no room is only counted.
local count = require("hiscore.private.text").count
local http = require "hiscore.http"

local log = {}

local MOST_BYTES = 4000 -- a pipe with any room takes this much at once
local dropped, stamp, stamped_at = 0, "", nil
local lines, size = {}, 0

function log.flush()
  if dropped > 0 then
    local report = ("%sdropped %s of this log\n"):format(stamp, count(dropped, "line"))
    dropped = http.try_stderr(report) and 0 or dropped
  end
  if size > 0 then
    if dropped > 0 or not http.try_stderr(table.concat(lines)) then
      dropped = dropped + #lines
    end
    lines, size = {}, 0
  end
end

---@param text string printable
---@param now? integer
function log.line(text, now)
  now = now or os.time()
  if now ~= stamped_at then
    stamp, stamped_at = tostring(os.date("!%Y-%m-%dT%H:%M:%SZ ", now)), now
  end
  local line = stamp .. (#text > MOST_BYTES and text:sub(1, MOST_BYTES) or text) .. "\n"
  if size + #line > MOST_BYTES then
    log.flush()
  end
  lines[#lines + 1], size = line, size + #line
end

return log
