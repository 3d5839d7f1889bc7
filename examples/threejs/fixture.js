// The temporary directory, the browser and the height map of a test file. NORMALSMITH is the path of the program.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { after } from 'node:test';

import { openBrowser } from './browser.js';

export const SIZE = 64;
/** The dome is above the centre, so that a vertically mirrored texture fails. */
const DOME = { x: 32, y: 18, radius: 14 };
export const DOME_HEIGHTS = Uint8Array.from({ length: SIZE * SIZE }, (_, index) => {
  const distance = Math.hypot((index % SIZE) - DOME.x, Math.floor(index / SIZE) - DOME.y);
  return Math.round(255 * Math.max(0, 1 - (distance / DOME.radius) ** 2));
});

const program = resolve(process.env.NORMALSMITH ?? join(import.meta.dirname, '../../target/debug/normalsmith'));
export const directory = mkdtempDisposableSync(join(tmpdir(), 'normalsmith-threejs-'));
const browser = await openBrowser(directory.path);
export const { renderScene } = browser;
after(async () => {
  await browser.close();
  directory.remove();
});

/** @param {string} commandLine The arguments, separated by spaces. */
export function runProgram(commandLine) {
  execFileSync(program, [...commandLine.trim().split(/ +/), '--quiet'], { cwd: directory.path });
}

/** @param {Uint8Array} heights `SIZE` rows of `SIZE` samples. */
export function encodePgm(heights) {
  return Buffer.concat([Buffer.from(`P5 ${SIZE} ${SIZE} 255\n`), heights]);
}

/**
 * Asserts that the dome's flanks are brighter towards the light, which is at the top right.
 * @param {number[][]} rows
 */
export function assertDome(rows) {
  const { x, y, radius } = DOME;
  const [top, bottom] = [rows[y - radius / 2][x], rows[y + radius / 2][x]];
  const [left, right] = [rows[y][x - radius / 2], rows[y][x + radius / 2]];
  assert.ok(top > bottom + 25 && right > left + 25, JSON.stringify({ top, bottom, left, right }));
}

/**
 * @param {number[][]} actual
 * @param {number[][]} expected
 */
export function computeMaxDifference(actual, expected) {
  return Math.max(...actual.flatMap((row, y) => row.map((code, x) => Math.abs(code - expected[y][x]))));
}
