-- Converts the score file IN to OUT, a .tsv or .csv file, and says what it left out.
local folder = arg[0]:match("^(.-)[^/\\]*$")
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder)
local loaded, hiscore = pcall(require, "hiscore")

local USAGE = "usage: convert.lua IN OUT [format=F] [decimal=D] [encoding=E] [header=true|false]"
local READING_OPTIONS = { format = true, decimal = true, encoding = true, header = true }
local BOOLEANS = { ["true"] = true, ["false"] = false }
local ESCAPES = { n = "\n", t = "\t", ["\\"] = "\\" }

---@param words string[]
---@return table
local function parse_options(words)
  local options = {}
  for _, word in ipairs(words) do
    local name, value = word:match("^(%l+)=(.+)$")
    if not READING_OPTIONS[name] or (name == "header" and BOOLEANS[value] == nil) then
      error(USAGE, 0)
    elseif name == "header" then
      options.header = BOOLEANS[value]
    else
      options[name] = value:gsub("\\(.)", ESCAPES)
    end
  end
  if options.header and (options.format or ""):find("{", 1, true) then
    error("a template has no header: leave out header=true, and that line is skipped", 0)
  end
  return options
end

---@param text string
---@return string
local function one_line(text)
  return (text:gsub("%c", " ")) .. "\n"
end

---@param input? string
---@param output? string
---@param ... string options
local function main(input, output, ...)
  if not (input and output and input:find("^[^-]")) then
    error(USAGE, 0)
  elseif not loaded then
    error(not_built or hiscore, 0)
  end
  local options = parse_options { ... }
  local format = output:lower():match("%.([ct]sv)$")
  if not format then
    error(output .. ": OUT must end in .tsv or .csv", 0)
  elseif hiscore.same_file(input, output) then
    error(output .. ": this would overwrite IN; choose another OUT", 0)
  end

  local board, report = require("hiscore.convert").load(input, options)
  if not board then
    error(report, 0)
  end
  ---@cast report hiscore.Report
  local plain = { format = format, header = true, decimal = ".", encoding = "utf-8" }
  local saved, message = board:save(output, plain)
  if not saved then
    error(message, 0)
  end
  for _, skipped in ipairs(report.skipped) do
    io.write(one_line(("Skipped line %d: %s"):format(skipped.line, skipped.reason)))
  end
  for _, label in ipairs(report.ignored) do
    io.write(one_line(('Ignored column "%s"'):format(label)))
  end
  io.write(one_line(("Wrote %d row%s to %s"):format(#board, #board == 1 and "" or "s", output)))
end

local succeeded, message = pcall(main, ...)
if not succeeded then
  io.stderr:write(one_line(tostring(message)))
  os.exit(1)
end
