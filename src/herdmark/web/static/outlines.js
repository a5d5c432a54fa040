// Drawing a camera's mask and zones on its picture.

import { $, all, attempt, complain, go, send } from "./page.js";

const panel = $("#drawing");
if (panel) {
  const picture = $(".scene"), layer = $("#outlines");
  const { width, height } = picture.viewBox.baseVal;
  const saved = JSON.parse(panel.dataset.outlines);
  const zones = Object.entries(saved.zones);
  let corners = null, zone = null; // of the one that is being drawn; a mask has no zone

  const shape = (kind, attributes) => {
    const element = document.createElementNS(picture.namespaceURI, kind);
    for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
    return layer.appendChild(element);
  };

  const paint = () => {
    layer.replaceChildren();
    if (saved.mask) shape("polygon", { points: saved.mask.flat(), class: "mask" });
    for (const [name, outline] of zones) {
      shape("polygon", { points: outline.flat() });
      const mean = (axis) => outline.reduce((sum, point) => sum + point[axis], 0) / outline.length;
      shape("text", { x: mean(0), y: mean(1) }).textContent = name;
    }
    if (corners) {
      shape("polygon", { points: corners.flat(), class: "new" });
      for (const [cx, cy] of corners) shape("circle", { cx, cy, r: width / 150 });
      $("#corners").textContent = `${zone ?? "The mask"}: ${corners.length} corners`;
      $("#save").disabled = corners.length < 3;
    }
    picture.classList.toggle("drawing", Boolean(corners));
    $("#drawing-tools").hidden = !corners;
  };

  const save = (mask, entries) =>
    attempt(async () => {
      await send("PUT", panel.dataset.address, { mask, zones: Object.fromEntries(entries) });
      return go();
    });

  const begin = (name) => {
    [corners, zone] = [[], name];
    complain("");
    paint();
    picture.scrollIntoView({ block: "nearest" });
  };

  picture.addEventListener("click", (event) => {
    if (!corners) return;
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      picture.getScreenCTM().inverse(),
    );
    const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));
    corners.push([within(x, width), within(y, height)]);
    paint();
  });
  $("#draw-mask").onclick = () => begin(null);
  $("#draw-zone").onclick = () => {
    const name = $("#zone-name").value.trim();
    if (name) begin(name);
    else complain("Give the zone a name first.");
  };
  $("#step-back").onclick = () => (corners.pop(), paint());
  $("#cancel").onclick = () => ((corners = null), paint());
  $("#save").onclick = () =>
    zone === null ? save(corners, zones) : save(saved.mask, [...zones, [zone, corners]]);
  for (const button of all("[data-remove-mask]")) button.onclick = () => save(null, zones);
  for (const button of all("[data-remove-zone]")) {
    button.onclick = () => save(saved.mask, zones.filter(([n]) => n !== button.dataset.removeZone));
  }
  paint();
}
