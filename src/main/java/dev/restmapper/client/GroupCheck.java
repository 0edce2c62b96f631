package dev.restmapper.client;

import io.fabric8.kubernetes.api.model.APIGroup;
import io.fabric8.kubernetes.api.model.APIGroupBuilder;
import io.fabric8.kubernetes.api.model.APIGroupList;
import io.fabric8.kubernetes.api.model.APIGroupListBuilder;
import io.fabric8.kubernetes.client.impl.BaseClient;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs fabric8's {@code hasApiGroup} with our answer in place of the server's. That keeps a mock
 * server's {@code setUnsupported} working, whose predicate is private to fabric8.
 */
final class GroupCheck extends KubernetesClientImpl {
  private final BooleanSupplier served;
  private final String group;

  GroupCheck(BaseClient client, BooleanSupplier served, String group) {
    super(client);
    this.served = served;
    this.group = group;
  }

  @Override
  public @Nullable APIGroup getApiGroup(String name) {
    return served.getAsBoolean() ? new APIGroupBuilder().withName(group).build() : null;
  }

  @Override
  public @Nullable APIGroupList getApiGroups() {
    APIGroup found = getApiGroup(group);
    return found == null ? null : new APIGroupListBuilder().withGroups(found).build();
  }
}
