-- Decides a submit under "best", "last" or "first", as core/rules.c would, from the keys and line
-- that C made for a newcomer. The rule is a pattern. A line that matches it has every field and
-- default spelled out, so it differs from another such line only if its values do.
return function(keep, rule, old_keys, old_line, keys, line)
  if keep == "first" then
    return old_keys, old_line
  elseif rule == "" or not old_line:find(rule) then
    return
  elseif keep == "best" then
    local at = 1
    while at < #keys and keys:byte(at) == old_keys:byte(at) do
      at = at + 1
    end
    if keys == old_keys or keys:byte(at) > old_keys:byte(at) then
      return old_keys, old_line
    end
  elseif keys == old_keys and line ~= old_line and old_line:find('"[^"]*\t') then
    -- A tab within quotes may have made a short line match.
    return
  end
  return keys, line
end
