// The rain page: count down, let it rain, close with the total.
import { serverNow, sleep } from "../shared/clock.js";
import { hideWait, showFailure, showScreen, showWait } from "../shared/phone.js";
import { Game } from "./game.js";
import { closingScreen, countdownScreen, rainScreen } from "./screens.js";
import { texts } from "./texts.js";
import { confirmTotal, readRain, watch } from "./watch.js";

const lingerMs = 900; // to see what the last envelope held

let hasFailed = false;

/** @param {unknown} error */
function fail(error) {
  hasFailed = true;
  showFailure(error);
}

const nextFrame = () => new Promise(requestAnimationFrame);
const nextMoment = () => sleep(100);

/**
 * Shows a screen, and keeps it up to date until it is done.
 * @param {string} name
 * @param {import("./screens.js").Screen} screen
 * @param {() => boolean} isDone
 * @param {() => Promise<unknown>} next
 */
async function run(name, screen, isDone, next) {
  if (hasFailed) return;
  showScreen(name, screen.content);
  screen.update();
  while (!hasFailed && !isDone()) {
    await next();
    screen.update();
  }
}

/** @param {Game} game */
async function play(game) {
  const hasBegun = () => Boolean(game.ending) || serverNow() >= game.schedule.opensAt;
  if (!hasBegun()) await run("countdown", countdownScreen(game), hasBegun, nextMoment);
  if (game.ending) return;
  let closesAt = Infinity;
  await run("raining", rainScreen(game, fail), () => {
    if (game.ending) closesAt = Math.min(closesAt, performance.now() + lingerMs);
    return performance.now() >= closesAt;
  }, nextFrame);
}

async function main() {
  const game = new Game(await readRain({ onWait: showWait }));
  hideWait();
  let isConfirmed = Boolean(game.ending) && !game.isInDoubt;
  watch(game).catch(fail);
  await play(game);
  if (!isConfirmed && !hasFailed) {
    // A total that is in no doubt stays in sight even if it cannot be checked.
    confirmTotal(game, { onWait: (obstacle, waitMs) => game.isInDoubt && showWait(obstacle, waitMs) })
      .catch((error) => game.isInDoubt && fail(error))
      .finally(() => {
        hideWait();
        isConfirmed = true;
      });
  }
  await run("closing", closingScreen(game), () => isConfirmed, nextMoment);
}

document.title = texts.title;
main().catch(fail);
