-- Runs source/hiscore/init.lua as LÖVE for Windows would from a .love, and returns the module.
-- The save directory has the path that is given. Its files are reached by a link, saves/, since
-- Lua's own io cannot spell that path.
return function(save_directory)
  local function is_saved(file)
    return file:find("^hiscore%-library/") ~= nil
  end
  local filesystem = { createDirectory = tostring }
  function filesystem.getSaveDirectory()
    return save_directory
  end
  function filesystem.getDirectoryItems()
    return {}
  end
  function filesystem.getRealDirectory(file)
    return is_saved(file) and save_directory or "game.love"
  end
  function filesystem.read(file)
    local opened = assert(io.open((is_saved(file) and "saves/" or "source/") .. file, "rb"))
    return opened:read("*a"), opened:close()
  end
  function filesystem.write(file, bytes)
    local opened = assert(io.open("saves/" .. file, "wb"))
    return opened:write(bytes) and opened:close()
  end

  rawset(_G, "love", {})
  package.loaded["love.filesystem"] = filesystem
  package.loaded["love.system"] = {
    getOS = function()
      return jit.os
    end,
  }
  return assert(load(filesystem.read("hiscore/init.lua"), "@hiscore/init.lua"))()
end
