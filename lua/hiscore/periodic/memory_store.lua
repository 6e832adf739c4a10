-- As much of a store as periods need. It holds the only copy of each board, until that is dropped.
local hiscore = require "hiscore"

---@return hiscore.Store
return function()
  local store, boards = {}, {}
  function store.board(_, name, options)
    if not boards[name] and options and options.create == false then
      return nil, ("there is no board %q"):format(name), "not_found"
    end
    boards[name] = boards[name] or hiscore.new(options)
    return boards[name]
  end
  function store.names()
    local names = {}
    for name in pairs(boards) do
      names[#names + 1] = name
    end
    return names
  end
  function store.drop(_, name)
    boards[name] = nil
  end
  return store
end
