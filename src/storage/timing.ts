/** The work's result, or `otherwise` if it takes too long. The work itself goes on. */
export async function within<Result, Late>(
  ms: number,
  work: Promise<Result>,
  otherwise: Late,
): Promise<Result | Late> {
  const late = Promise.withResolvers<Late>();
  // A pending timer keeps a Durable Object awake, so it is cleared as soon as it has lost.
  const timer = setTimeout(() => late.resolve(otherwise), ms);
  try {
    return await Promise.race([work, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}
