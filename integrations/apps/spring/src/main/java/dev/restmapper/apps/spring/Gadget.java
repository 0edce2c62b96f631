package dev.restmapper.apps.spring;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** The server does not call these "gadgets", so only a wrapped client finds them. */
@Group("apps.example.com")
@Version("v1")
@SuppressWarnings("serial")
public final class Gadget extends CustomResource<Void, Void> implements Namespaced {}
