---The fields of a stored line, with their quotes. It runs on the server and in the client.
---@param line string
---@return string[]
return function(line)
  local fields, start = {}, 1
  while start <= #line + 1 do
    local stop = start
    while line:byte(stop) == 34 do
      stop = (line:find('"', stop + 1, true) or #line) + 1
    end
    stop = line:find("\t", stop, true) or #line + 1
    fields[#fields + 1], start = line:sub(start, stop - 1), stop + 1
  end
  return fields
end
