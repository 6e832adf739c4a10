---A `pcall` for work that may yield. Plain Lua 5.1 cannot yield across pcall, so in its coroutines
---an error passes through.
---@param work function
---@return boolean returned
---@return any ...
return function(work, ...)
  if _VERSION == "Lua 5.1" and not rawget(_G, "jit") and coroutine.running() then
    return true, work(...)
  end
  return pcall(work, ...)
end
