-- Counts what each address or player does within a window of time, in bounded memory.

-- Keys live in two generations. A flood of new ones makes old ones forgotten early, no more.
local MOST_KEYS = 50000

---@param what string such as "requests a minute"
---@param limit number
---@param seconds integer
---@param cause? string of the refusal
---@return fun(key: string, now: integer) # raises once the key is over the limit
return function(what, limit, seconds, cause)
  local young, old, count, born = {}, {}, 0, 0
  return function(key, now)
    if limit == math.huge then
      return
    elseif count >= MOST_KEYS or math.abs(now - born) >= seconds then
      young, old, count, born = {}, young, 0, now
    end
    local window = young[key]
    if not window then
      window = old[key] or { ends = now, used = 0 }
      young[key], count = window, count + 1
    end
    if now >= window.ends or now < window.ends - seconds then -- or the clock was put back
      window.ends, window.used = now + seconds, 0
    end
    if window.used >= limit then
      error({
        code = "rate_limited",
        cause = cause,
        message = ("the limit is %d %s"):format(limit, what),
        headers = { ["Retry-After"] = ("%d"):format(window.ends - now) },
      })
    end
    window.used = window.used + 1
  end
end
