package dev.restmapper.internal.mock.apply;

import dev.restmapper.internal.json.Json;

/**
 * Who owns fields. One name is several managers if it writes in several ways.
 *
 * @param operation {@code Apply} or {@code Update}
 * @param updatedVersion the API version of an updater; an applier is the same in every version
 */
record Manager(String name, String operation, String subresource, String updatedVersion) {
  static final String APPLY = "Apply";
  static final String UPDATE = "Update";

  static Manager of(String name, String operation, String subresource, String apiVersion) {
    return new Manager(name, operation, subresource, operation.equals(APPLY) ? "" : apiVersion);
  }

  boolean isApplier() {
    return operation.equals(APPLY);
  }

  /** As a server names it in a conflict. */
  @Override
  public String toString() {
    return Json.write(name)
        + (subresource.isEmpty() ? "" : " with subresource " + Json.write(subresource))
        + (isApplier() ? "" : " using " + updatedVersion);
  }
}
