---Whether the stored options are those that a handle knows, or an update of them: the same lines,
---and more only for new columns and capacities. The generation does not prove it, since a server
---can go back to an earlier copy of a board, and then give a column's field to another.
---@param stored string
---@param known string
---@return boolean
return function(stored, known)
  local at = 1
  for line, column in stored:gmatch("(([^\t]*)[^\n]*\n)") do
    if known:sub(at, at + #line - 1) == line then
      at = at + #line
    elseif not line:find("^\tcapacity\t") and known:find("\n" .. column .. "\t", 1, true) then
      return false
    end
  end
  return at > #known
end
