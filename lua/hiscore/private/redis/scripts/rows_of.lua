-- All the rows of an id, by arrival. Each is ARRIVAL, then "+" and a mark if it is set aside, a tab
-- and LINE. Their R and X members are added to `members`. board.lua has the format.
return function(board, id, members)
  local rows = {}
  for _, start in ipairs { "T" .. id .. "\t", "X" .. id .. "\t" } do
    local found = redis.call("ZRANGEBYLEX", KEYS[1], "[" .. start, "(" .. start .. "~")
    for _, member in ipairs(found) do
      local row = member:sub(#start + 1)
      if start:find("^T") then
        member = board.row_of(id, row)
        row = row:sub(-16) .. "\t" .. member:sub(#row + 2)
      end
      rows[#rows + 1] = row
      table.insert(members or {}, member)
    end
  end
  table.sort(rows, function(a, b)
    return tonumber(a:sub(1, 16)) < tonumber(b:sub(1, 16))
  end)
  return rows
end
