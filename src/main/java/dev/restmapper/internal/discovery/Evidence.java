package dev.restmapper.internal.discovery;

/** What else is known of a mapping that its group version's own document denies. */
enum Evidence {
  BUILT_IN,
  /** The watch, a write of our own or the user has reported that its CRD is deleted. */
  REPORTED_DELETED,
  /** Its CRD is not in etcd, or does not serve it. */
  CRD_AGREES,
  CRD_SERVES_IT,
  /** Its CRD or its group's document could not be read. */
  READ_FAILED,
  /** We may not read CRDs, the document was a 404, and /apis/GROUP still names the version. */
  VERSION_REGISTERED,
  /** We may not read CRDs, and nothing speaks for it. */
  DOCUMENT_ALONE;

  /** Whether the server that sent the document may be starting, or cut off from etcd. */
  boolean discreditsDocument() {
    return this == CRD_SERVES_IT || this == READ_FAILED || this == VERSION_REGISTERED;
  }
}
