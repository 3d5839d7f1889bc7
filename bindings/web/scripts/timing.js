// The timing loop of the benchmarks.

/**
 * The time of the fastest run, which is the least affected by other processes.
 * @param {() => Promise<unknown>} job
 * @param {{ minRunCount: number, minDurationMs: number }} limits
 */
export async function measureMilliseconds(job, { minRunCount, minDurationMs }) {
  const deadline = performance.now() + minDurationMs;
  let minTime = Infinity;
  for (let runCount = 0; runCount < minRunCount || performance.now() < deadline; runCount++) {
    const start = performance.now();
    await job();
    minTime = Math.min(minTime, performance.now() - start);
  }
  return minTime;
}
