/** workerd compresses a reply that names an encoding. Self-hosted, nothing stands in front to do so. */
export function compressionFor(request: Request): Record<string, string> {
  const accepted = /(^|,)\s*gzip\s*(,|$|;\s*q=(1|0\.\d*[1-9]))/i.test(
    request.headers.get("Accept-Encoding") ?? "",
  );
  return { Vary: "Accept-Encoding", ...(accepted && { "Content-Encoding": "gzip" }) };
}
