-- A model of a disk that remembers what was flushed. It is fed the effects that faults.c notes.
-- A node is a file or a folder: `now` is its bytes or its entries, `flushed` those on the medium.
local Disk = {}
Disk.__index = Disk

local function copy(entries)
  local result = {}
  for name, node in pairs(entries) do
    result[name] = node
  end
  return result
end

-- A disk whose folder `root` holds the flushed `contents`, by name.
function Disk.new(root, contents)
  local entries = {}
  for name, bytes in pairs(contents) do
    entries[name] = { now = bytes, flushed = bytes }
  end
  return setmetatable({ root = root, top = { now = entries, flushed = copy(entries) } }, Disk)
end

-- The node at `path`, if any, with the entries of its folder and its name there.
function Disk:find(path)
  assert(path:sub(1, #self.root) == self.root, path)
  local node, entries, last = self.top, nil, nil
  for name in path:sub(#self.root + 1):gmatch("[^/]+") do
    entries, last, node = node.now, name, node.now[name]
  end
  return node, entries, last
end

function Disk:apply(effect)
  local node, entries, name = self:find(effect.path)
  if effect.name == "create" then
    entries[name] = node or { now = "", flushed = "" }
  elseif effect.name == "mkdir" then
    entries[name] = { now = {}, flushed = {} }
  elseif effect.name == "append" then
    node.now = node.now .. effect.detail
  elseif effect.name == "flush" then
    node.flushed = type(node.now) == "table" and copy(node.now) or node.now
  elseif effect.name == "rename" then
    local moved, old_entries, old_name = self:find(effect.detail)
    old_entries[old_name], entries[name] = nil, moved
  else
    assert(effect.name == "remove", effect.name)
    entries[name] = nil
  end
end

-- The bytes of every file by its path below the root. `entries` and `data` each say which state of
-- folders and of files counts: "now" or "flushed".
function Disk:files(entries, data)
  local found = {}
  local function visit(folder, prefix)
    for name, node in pairs(folder[entries]) do
      if type(node.now) == "table" then
        visit(node, prefix .. name .. "/")
      else
        found[prefix .. name] = node[data]
      end
    end
  end
  visit(self.top, "")
  return found
end

return Disk
