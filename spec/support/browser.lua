-- Headless Chromium, driven through the DevTools protocol over two named pipes.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local shell = require "spec.support.shell"

local FLAGS = table.concat({
  "--headless --remote-debugging-pipe --no-first-run --disable-gpu",
  -- Its sandbox does not start as root or in most containers.
  "--no-sandbox --disable-dev-shm-usage",
  -- No host but the loopback address can be reached, by name or by number.
  "--no-proxy-server '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'",
  "--disable-background-networking --disable-component-update --disable-extensions",
  -- Each of these would add a process or a frame to every load.
  "--no-startup-window --no-zygote --in-process-gpu --disable-site-isolation-trials",
  "--disable-features=BackForwardCache,RenderDocument,PaintHolding,"
    .. "WebUIOmniboxPopup,WebUIOmniboxAimPopup",
}, " ")
-- Ends a browser that hangs, and with it the read that waits for it.
local LIFETIME = 300

-- A browser has a fresh profile, unless it is given the folder of one, which it then leaves behind.
return function(profile)
  local _, status = shell.capture("command -v chromium")
  assert(status == 0, 'these specs need "chromium"')
  local folder = files.scratch()
  shell.check(("cd %s && mkfifo commands replies"):format(shell.quote(folder)))
  local line = "cd %s && HOME=$PWD exec timeout %d chromium %s 3<commands 4>replies >log 2>&1"
  local flags = FLAGS .. " --user-data-dir=" .. shell.quote(profile or "profile")
  local chromium = assert(io.popen(line:format(shell.quote(folder), LIFETIME, flags)))
  local commands = assert(io.open(folder .. "/commands", "wb"))
  local replies = assert(io.open(folder .. "/replies", "rb"))
  local browser, last_id, target, has_loaded = {}, 0, nil, false

  local function receive()
    local bytes = {}
    repeat
      bytes[#bytes + 1] = replies:read(1)
        or error("Chromium ended: " .. files.read(folder .. "/log"))
    until bytes[#bytes] == "\0"
    local message = assert(dkjson.decode(table.concat(bytes, "", 1, #bytes - 1)))
    has_loaded = has_loaded or message.method == "Page.loadEventFired"
    return message
  end

  function browser.call(method, parameters)
    last_id = last_id + 1
    local command = { id = last_id, sessionId = target, method = method, params = parameters }
    commands:write(dkjson.encode(command), "\0")
    commands:flush()
    local message
    repeat
      message = receive()
    until message.id == last_id
    return message.result or error(method .. ": " .. dkjson.encode(message.error))
  end

  -- The value of a JavaScript expression, or of the promise that it gives. It runs outside the
  -- page's Content-Security-Policy.
  function browser.evaluate(expression)
    local reply = browser.call(
      "Runtime.evaluate",
      { expression = expression, returnByValue = true, awaitPromise = true }
    )
    assert(not reply.exceptionDetails, reply.result.description)
    return reply.result.value
  end

  local function load_by(action, ...)
    has_loaded = false
    action(...)
    while not has_loaded do
      receive()
    end
  end

  function browser.open(url)
    load_by(browser.call, "Page.navigate", { url = url })
  end

  -- Clicks the middle of the link with that text, which must lead to another page.
  function browser.follow(text)
    local point = browser.evaluate(([[{
      const link = [...document.links].find(a => a.textContent == %s);
      link.scrollIntoView({block: "center", inline: "center"});
      const box = link.getBoundingClientRect();
      const x = box.x + box.width / 2, y = box.y + box.height / 2;
      if (!link.contains(document.elementFromPoint(x, y))) throw Error("the link is covered");
      ({x, y, button: "left", clickCount: 1})
    }]]):format(dkjson.encode(text)))
    load_by(function()
      for _, event in ipairs { "mousePressed", "mouseReleased" } do
        point.type = event
        browser.call("Input.dispatchMouseEvent", point)
      end
    end)
  end

  -- Takes { width, height, mobile }, and "light" or "dark".
  function browser.emulate(screen, scheme)
    browser.call("Emulation.setDeviceMetricsOverride", {
      width = screen.width,
      height = screen.height,
      mobile = screen.mobile,
      deviceScaleFactor = 1,
    })
    local features = { { name = "prefers-color-scheme", value = scheme } }
    browser.call("Emulation.setEmulatedMedia", { features = features })
  end

  -- Chromium ends when its pipe closes.
  function browser.close()
    commands:close()
    chromium:read("*a")
    chromium:close()
    replies:close()
    files.remove(folder)
  end

  -- Opens an empty tab, to which the other calls then go. Returns it, for `switch_to`.
  function browser.new_tab()
    target = nil
    local tab = browser.call("Target.createTarget", { url = "about:blank" })
    target =
      browser.call("Target.attachToTarget", { targetId = tab.targetId, flatten = true }).sessionId
    browser.call("Page.enable")
    return target
  end

  function browser.switch_to(tab)
    target = tab
  end

  browser.new_tab()
  return browser
end
