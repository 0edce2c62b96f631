package dev.restmapper.josdk;

import dev.restmapper.support.Crds;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** The primary. */
@Group(Shop.GROUP)
@Version("v1")
@SuppressWarnings("serial")
public final class Shop extends CustomResource<Void, Void> implements Namespaced {
  static final String GROUP = "shops.example.com";

  static CustomResourceDefinition crd() {
    return Crds.of(GROUP, "Shop", "shops", true, "v1");
  }

  static Shop create(KubernetesClient client, String namespace, String name) {
    Shop shop = new Shop();
    shop.setMetadata(new ObjectMetaBuilder().withNamespace(namespace).withName(name).build());
    return client.resource(shop).serverSideApply();
  }

  /** Sets a label. The tests' operators reconcile on any change. */
  static void label(KubernetesClient client, Shop shop, String key) {
    client
        .resource(shop)
        .edit(
            present -> {
              present.getMetadata().getLabels().put(key, "true");
              return present;
            });
  }
}
