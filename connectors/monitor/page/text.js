"use strict";

// Elements and numbers. Text reaches the page only as textContent or an attribute, never as markup.

const byId = (id) => document.getElementById(id);

function add(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  if (className) element.className = className;
  element.textContent = text;
  return element;
}

function addShape(parent, tag) {
  return parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
}

// setText leaves text that has not changed alone, so that it stays selected.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// resize gives a parent so many children, and keeps those that it has, with their focus.
function resize(parent, length, make) {
  while (parent.children.length > length) parent.lastElementChild.remove();
  while (parent.children.length < length) make();
  return [...parent.children];
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const count = (n) => (n < 10000 ? Math.round(n).toLocaleString("en") : compact.format(n));
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (n, thing) => `${count(n)} ${thing}${n === 1 ? "" : "s"}`;
const sum = (list, f) => list.reduce((total, item) => total + f(item), 0);

function perSecond(n) {
  if (n === undefined) return "–";
  return `${n > 0 && n < 9.95 ? n.toFixed(1) : compact.format(Math.round(n))}/s`;
}

// duration keeps the number and its unit on one line.
const duration = (ns) => roughly(ns / 1e9).replace(" ", "\u00a0");

function roughly(s) {
  if (s < 0.001) return "<1 ms";
  if (s < 0.9995) return `${Math.round(s * 1000)} ms`;
  if (s < 9.95) return `${s.toFixed(1)} s`;
  if (s < 120) return `${Math.round(s)} s`;
  if (s < 2 * 3600) return `${Math.round(s / 60)} min`;
  if (s < 2 * 86400) return `${(s / 3600).toFixed(1)} h`;
  return `${count(s / 86400)} days`;
}

function bytes(n) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(n, 1)) / 3), units.length - 1);
  return `${Number((n / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

// watermark shortens a time to its second, and leaves out the date if that is today's.
function watermark(text, now) {
  const [, day, time] = /^(.+)T(\d\d:\d\d:\d\d)/.exec(text) ?? [];
  if (!day) return text;
  return day === new Date(now).toISOString().slice(0, 10) ? `${time}Z` : `${day} ${time}Z`;
}
