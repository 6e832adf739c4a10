-- The rows of a selection, which come from the server page by page.
local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

---Returns a function that gives each page of a selection, as the script's `window` does, and then
---nil; or a failure. A later page goes on behind the last row of the one before, so that writes in
---between do not shift it. Call it in a `while` loop: the iterator of a `for` cannot yield on plain
---Lua 5.1.
---@param link hiscore.redis.Link
---@param selection string[]
---@return fun(): any[]?, string?, string?
return function(link, selection)
  local by = selection[1]
  -- A window has the length asked for, so rows that arrive do not push others out of a key range.
  local worst = by == "keys" and selection[3] or ""
  local left = by == "positions" and selection[3] - math.max(selection[2] + 0, 1) + 1
    or by == "player" and selection[3] + selection[4] + 1
    or selection[5] - math.max(selection[4] + 0, 1) + 1
  ---@type string[]|false
  local wanted = selection
  return function()
    if not wanted then
      return nil
    end
    local page, message, code = link:run("read", "window", unpack(wanted))
    local members, first, _, last = unpack(page or { {}, 1, 0, 0 })
    left, wanted = left - #members, false
    if #members > 0 and first + #members <= last then
      local place = members[#members]:sub(2, link.line_at - 1)
      wanted = { "after", place, ("%.0f"):format(left), worst }
    end
    return page, message, code
  end
end
