package dev.restmapper.apps.operator;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** The server does not call these "monitors", so only a wrapped client can write or watch one. */
@Group("monitoring.example.com")
@Version("v1")
@SuppressWarnings("serial")
public final class Monitor extends CustomResource<Void, Void> implements Namespaced {}
