package io.weft.rm.service;

import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.Keyring;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.election.KnownLeader;
import io.weft.rm.users.TicketSignIn;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What a ResourceManager gives its front ends.
 *
 * @param settings with this ResourceManager's own keys, such as {@code address.rm1}, in place of
 *     the plain ones
 * @param stateFolder this ResourceManager's own, on this machine
 * @param endpoint where it serves gRPC
 * @param signIn present under Kerberos
 */
public record FrontEndContext(
    Settings settings,
    WeftHome home,
    Path stateFolder,
    Endpoint endpoint,
    Keyring verifier,
    ResourceManagerService service,
    CoreAccess access,
    KnownLeader knownLeader,
    Optional<TicketSignIn> signIn) {}
