// The page's half of the bridge: it sends requests to session.py, and shows what comes back.
// Text is only ever set as text. The one exception is the explained update, made of numbers alone.
"use strict";

const playground = (() => {
  const one = (selector) => document.querySelector(selector);
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const write = (element, text) => {
    if (element.textContent !== text) element.textContent = text;
  };
  const limits = JSON.parse(document.body.dataset.limits);

  // One request is under way at a time, so neither side can fall behind the other.

  const waiting = [];
  let bridge, panel, status = {}, sent = 0, addressTimer;
  let busy = true, isTickDue = false, hasTicked = false, lastFrame = 0;

  /** Of several waiting requests with one `kind`, such as a slider's moves, the last is enough. */
  function ask(request, kind) {
    if (kind && waiting.at(-1)?.kind === kind) waiting.pop();
    waiting.push({ request, kind });
    send();
  }

  /** While both wait, ticks and requests take turns. */
  function send() {
    if (busy || !(waiting.length || isTickDue)) return;
    const ticks = isTickDue && !(hasTicked && waiting.length);
    [busy, hasTicked, isTickDue] = [true, ticks, isTickDue && !ticks];
    bridge.request = JSON.stringify([++sent, ...(ticks ? ["tick"] : waiting.shift().request)]);
  }

  /** The browser calls this only while the tab is visible. */
  function eachFrame(now) {
    const interval = 1000 / status.pace;
    if (!status.pace) lastFrame = now;
    else if (now >= lastFrame + interval && !isTickDue) {
      lastFrame = Math.max(lastFrame + interval, now - interval / 2);
      isTickDue = true;
      send();
    }
    requestAnimationFrame(eachFrame);
  }

  // Each kind of control: how to read its text for the address, and how to show such a text.

  const KINDS = {
    choice: { read: ([select]) => select.value, show: ([select], text) => (select.value = text) },
    number: { read: ([box]) => box.value || "0", show: ([box], text) => (box.value = text) },
    switch: {
      read: ([box], options) => options[+box.checked][0],
      show: ([box], text, options) => (box.checked = text !== options[0][0]),
    },
    layers: {
      read: (boxes) => boxes.map((box) => box.value).join(" "),
      show: (boxes, text) => boxes.forEach((box, i) => (box.value = text.split(" ")[i] ?? "")),
    },
    slider: {
      read: ([slider], options) => options[slider.value][0],
      show([slider], text, options) {
        const distances = options.map(([value]) => Math.abs(value - text));
        slider.value = distances.indexOf(Math.min(...distances));
        slider.ariaValueText = new Map(options).get(text) ?? text;
        write(slider.nextElementSibling, slider.ariaValueText);
      },
    },
  };

  const controls = all(".control").map((row) => {
    const { name, kind } = row.dataset;
    const inputs = all("input, select", row), options = JSON.parse(row.dataset.options);
    row.addEventListener(kind === "slider" ? "input" : "change", () =>
      ask(["set", name, KINDS[kind].read(inputs, options)], name),
    );
    return { row, name, inputs, show: (text) => KINDS[kind].show(inputs, text, options) };
  });

  function showPanel(next) {
    const before = panel;
    panel = next;
    const changed = (...keys) => keys.some((k) => JSON.stringify(before?.[k]) !== JSON.stringify(panel[k]));
    const { view, seeds } = panel.values;
    Object.assign(document.body.dataset, { view, seeds });
    for (const element of all("[data-views]")) element.hidden = !element.dataset.views.includes(view);
    for (const tab of all("[data-tab]")) tab.ariaPressed = tab.dataset.tab === view;
    for (const chip of all("[data-lesson]")) chip.ariaPressed = chip.dataset.lesson === panel.lesson;
    for (const option of all("option[value=file]")) option.hidden = !panel.columns.length;
    all("figcaption h2").forEach((title, i) => write(title, panel.titles[i]));
    for (const { row, name, inputs, show } of controls) {
      row.hidden = !panel.offered.includes(name);
      for (const input of inputs) input.disabled = panel.idle.includes(name);
      const isAhead = waiting.some(({ kind }) => kind === name);
      if (before?.values[name] !== panel.values[name] && !isAhead) show(panel.values[name]);
    }
    if (changed("classes")) showBrushes();
    if (changed("columns") || `${Object.keys(before.chosen)}` !== `${Object.keys(panel.chosen)}`) showColumns();
    showChosen();
    clearTimeout(addressTimer); // browsers limit how often the address may change
    addressTimer = setTimeout(() => history.replaceState(null, "", link()), 200);
  }

  const link = () => location.origin + location.pathname + (panel.address && `?${panel.address}`);

  function showBrushes() {
    const brushes = [...panel.classes, "Erase"].map((name, i) => {
      const isClass = i < panel.classes.length;
      const radio = make("input", { type: "radio", name: "brush", value: isClass ? i : "", checked: !i });
      const dot = isClass ? make("i", { className: "dot", style: `color: var(--class-${i})` }) : "";
      return make("label", { title: name }, radio, dot, make("span", {}, name));
    });
    one("#brushes").replaceChildren(...brushes);
  }

  function showColumns() {
    const rows = Object.keys(panel.chosen).map((role) => {
      const options = panel.columns.map((name) => new Option(name, name));
      const select = make("select", { id: `column-${role}` }, ...options);
      select.onchange = () => ask(["column", role, select.value]);
      const label = make("label", { htmlFor: select.id }, `Column: ${role}`);
      return make("div", { className: "control" }, label, select);
    });
    one("#columns").replaceChildren(...rows);
  }

  function showChosen() {
    for (const [role, name] of Object.entries(panel.chosen)) one(`#column-${role}`).value = name;
  }

  function showNotice(text, warns) {
    write(one("#notice"), text);
    one("#notice").classList.toggle("warning", warns);
  }

  function showStatus(next, asked) {
    const before = status;
    status = { ...before, pace: 0, program: "", ...next };
    showNotice(status.notice, status.warns);
    if (status.warns && asked !== "tick") {
      for (const { name, show } of controls) show(panel.values[name]); // undo what was refused
      showChosen();
    }
    write(one("#reading"), status.reading);
    write(one("#epoch"), status.epoch.toLocaleString("en"));
    write(one("#play span"), status.playing ? "Pause" : "Play");
    one("#play").classList.toggle("playing", status.playing);
    if (!waiting.some(({ kind }) => kind === "rewind")) {
      Object.assign(one("#history"), { max: status.marks, value: status.mark });
    }
    if (status.explanation !== before.explanation) one("#explanation").innerHTML = status.explanation;
    one("#step").hidden = !status.explanation;
    if (status.program) {
      write(one("#program"), status.program);
      one("#download").href = `data:text/x-python,${encodeURIComponent(status.program)}`;
      one("#export").showModal();
      one("#program").scrollTop = one("#program").scrollHeight; // past the numbers, to the code
    }
  }

  function receive([text, changes]) {
    const answer = JSON.parse(text);
    for (const [id, values] of changes) {
      const model = bridge.document.get_model_by_id(id);
      model.setv(model.data ? { data: { ...model.data, ...values } } : values, { sync: false, check_eq: false });
    }
    if (answer.panel && JSON.stringify(answer.panel) !== JSON.stringify(panel)) showPanel(answer.panel);
    showStatus(answer.status, answer.asked);
    document.body.classList.toggle("ready", true);
    busy = false;
    isTickDue &&= answer.asked === "tick" || waiting.length > 0; // first let a control's answer be drawn
    send();
  }

  // Points are drawn with a pointer, or with a cursor that the arrow keys move.

  const board = one("#board"), ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  let cursor = [0.5, 0.5], isCarrying = false;

  function touch(place, starts, erases) {
    const brush = one("#brushes :checked").value;
    ask(["touch", ...place, brush && !erases ? +brush : null, starts], starts ? undefined : "drag");
  }

  function point({ clientX, clientY, type, buttons }) {
    const { left, bottom, width, height } = board.getBoundingClientRect();
    touch([(clientX - left) / width, (bottom - clientY) / height], type === "pointerdown", buttons === 2);
  }

  board.oncontextmenu = (event) => event.preventDefault();
  board.onpointerdown = (event) => {
    board.setPointerCapture(event.pointerId);
    point(event);
  };
  board.onpointermove = (event) => board.hasPointerCapture(event.pointerId) && point(event);

  board.onkeydown = (event) => {
    const { key, shiftKey } = event, arrow = ARROWS[key];
    if (["Enter", "Delete", "Backspace"].includes(key)) touch(cursor, true, key !== "Enter");
    if (arrow) {
      event.preventDefault();
      if (shiftKey && !isCarrying) touch(cursor, true);
      cursor = cursor.map((share, i) => Math.min(Math.max(share + arrow[i] * limits.reach, 0), 1));
      Object.assign(one("#cursor").style, { left: `${100 * cursor[0]}%`, bottom: `${100 * cursor[1]}%` });
      if (shiftKey) touch(cursor, false);
    }
    isCarrying = shiftKey && arrow;
  };

  async function copy(button, text) {
    await navigator.clipboard.writeText(text);
    const label = (button.dataset.label ??= button.textContent);
    write(button, "Copied");
    setTimeout(() => write(button, label), 1200);
  }

  for (const b of all("[data-request]")) b.onclick = () => ask([b.dataset.request]);
  for (const b of all("[data-tab]")) b.onclick = () => ask(["tab", b.dataset.tab]);
  for (const b of all("[data-lesson]")) b.onclick = () => ask(["open", `lesson=${b.dataset.lesson}`]);
  one("#play").onclick = () => ask([status.playing ? "pause" : "play"]);
  one("#history").oninput = ({ target }) => ask(["rewind", +target.value], "rewind");
  one("#link").onclick = ({ target }) => copy(target, link());
  one("#copy").onclick = ({ target }) => copy(target, one("#program").textContent);
  one("#choose").onclick = () => one("#file").click();

  one("#file").onchange = ({ target }) => {
    const [file] = target.files, reader = new FileReader();
    reader.onload = () => ask(["upload", file.name, reader.result.split(",")[1] ?? ""]);
    reader.readAsDataURL(file.slice(0, limits.bytes + 1)); // enough to be refused as too large
    target.value = "";
  };

  // A button that kept the focus after a click would take Space for another click.
  document.onclick = ({ target, detail }) => detail && target.closest("button")?.blur();

  document.onkeydown = (event) => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    if (ctrlKey || metaKey || altKey || target.closest("select, dialog, [type=number]")) return;
    if (key === " " && !target.closest("button, [type=checkbox], [type=radio]")) {
      event.preventDefault();
      one("#play").click();
    }
    all("[data-key]").find((button) => button.dataset.key === key && !button.hidden)?.click();
  };

  function connect(model) {
    [bridge, busy] = [model, false];
    waiting.unshift({ request: ["open", location.search] });
    send();
    requestAnimationFrame(eachFrame);
  }

  function disconnect() {
    [busy, status.pace] = [true, 0];
    showNotice("The playground has stopped. Start it again, and reload this page.", true);
  }

  return { connect, disconnect, receive };
})();
