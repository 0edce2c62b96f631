package dev.restmapper.josdk;

import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.support.Crds;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** The optional kind. */
@Group(Widget.GROUP)
@Version("v1")
@SuppressWarnings("serial")
public final class Widget extends CustomResource<Widget.Spec, Void> implements Namespaced {
  public record Spec(int size, String shop) {}

  static final String GROUP = "widgets.example.com";
  static final GroupVersionKind KIND = GroupVersionKind.of(Widget.class);

  static CustomResourceDefinition crd(String plural) {
    return Crds.of(GROUP, "Widget", plural, true, "v1");
  }
}
