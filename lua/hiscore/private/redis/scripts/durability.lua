-- Starts every script that writes, and takes the last of ARGV off. If that is "check", returns an
-- error reply when the server is set up to lose what it acknowledges. Since the write asks for
-- itself, it is the key's own node that answers, behind any client or proxy.
if table.remove(ARGV) ~= "check" then
  return nil
end
local persistence, memory = redis.pcall("INFO", "persistence"), redis.pcall("INFO", "memory")
local flaw
if type(persistence) ~= "string" or type(memory) ~= "string" then
  flaw = "it denies INFO, which would show its settings (allow +info)"
elseif not persistence:find("aof_enabled:1", 1, true) then
  -- Redis starts empty if the setting first comes with a restart.
  flaw = "it has no append-only file (send CONFIG SET appendonly yes before you put that in its"
    .. " configuration)"
else
  local policy = memory:match("maxmemory_policy:(allkeys%S*)")
  flaw = policy and "its maxmemory-policy is " .. policy .. " (set noeviction)"
end
return flaw
  and redis.error_reply(
    "NOTDURABLE the server could lose this write: "
      .. flaw
      .. "; to accept that risk, pass sync = false, or sync=false in a URL"
  )
