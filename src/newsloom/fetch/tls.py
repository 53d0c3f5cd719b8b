"""TLS with the certificates that the system trusts and the ciphers that browsers offer."""

from __future__ import annotations

import ssl
from functools import cache

from newsloom.messages import Message
from newsloom.reasons import Reason

# Python's own list lacks the last three groups, and some older servers have no other.
_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:DHE+AESGCM:ECDHE+AES:kRSA+AESGCM:kRSA+AES:!AESCCM:!aNULL:!aDSS:!PSK"
# For servers from before RFC 5746, which browsers still talk to. Python names this option only from 3.12 on.
_OP_LEGACY_SERVER_CONNECT = 0x4
# What OpenSSL makes of an answer in plain HTTP, by its version.
_NOT_TLS = {"WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG"}


def client_context() -> ssl.SSLContext:
    return _context_for(ssl.get_default_verify_paths().cafile)


@cache
def _context_for(certificate_file: str | None) -> ssl.SSLContext:
    if certificate_file:
        # truststore would read this same file again for every connection.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_default_certs()
    else:
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_ciphers(_CIPHERS)
    context.set_alpn_protocols(["http/1.1"])
    context.options |= _OP_LEGACY_SERVER_CONNECT
    return context


def explain_tls_error(error: BaseException, host: str) -> Message:
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = getattr(error, "verify_message", None) or str(error)
        return Message(Reason.CERTIFICATE_REFUSED, host=host, cause=cause.rstrip("."))
    code = getattr(error, "reason", None) or type(error).__name__
    if code in _NOT_TLS:
        return Message(Reason.HTTP_ONLY, host=host)
    return Message(Reason.HANDSHAKE_FAILED, host=host, cause=code.lower().replace("_", " "))
