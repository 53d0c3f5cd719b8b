"""Sends mail through the SMTP server that the environment names. smtplib's errors become ours here."""

from __future__ import annotations

import os
import re
import smtplib
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from urllib.parse import unquote, urlsplit

from newsloom.errors import FetchError, InputError
from newsloom.fetch.tls import explain_tls_error
from newsloom.reasons import Reason

SERVER_VARIABLE = "NEWSLOOM_SMTP"
SENDER_VARIABLE = "NEWSLOOM_MAIL_FROM"

_PORTS = {"smtp": 587, "smtps": 465}
_TIMEOUT_SECONDS = 15
_OWN_MACHINE = {"localhost", "127.0.0.1", "::1"}
# RFC 5321's longest path, less its brackets.
_MAX_ADDRESS_CHARS = 254
_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*")


def parse_mail_address(text: str) -> str:
    """One bare address, which cannot add a header or a recipient."""
    address = text.strip().removeprefix("mailto:").replace("＠", "@")
    # A header would decode "=?" as the start of an encoded word.
    if len(address) > _MAX_ADDRESS_CHARS or not _ADDRESS.fullmatch(address) or "=?" in address:
        raise InputError("{typed!r} is not a mail address; give one such as desk@example.org", typed=address[:200])
    return address


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    starts_with_tls: bool
    user: str
    password: str = field(repr=False)
    sender: str

    @classmethod
    def from_environment(cls) -> MailServer:
        try:
            url = urlsplit(os.environ.get(SERVER_VARIABLE, "").strip())
            port = url.port or _PORTS[url.scheme]
        except (ValueError, KeyError):
            raise InputError(Reason.NO_MAIL_SERVER) from None
        # With a path, the "host" would be the start of a password that has a slash in it.
        if url.scheme not in _PORTS or not url.hostname or url.path.strip("/") or url.query or url.fragment:
            raise InputError(Reason.NO_MAIL_SERVER)
        user = unquote(url.username or "")
        own_address = user if "@" in user else "newsloom@localhost"
        sender = parse_mail_address(os.environ.get(SENDER_VARIABLE) or own_address)
        return cls(url.hostname, port, url.scheme == "smtps", user, unquote(url.password or ""), sender)

    def send(self, message: EmailMessage, recipient: str) -> None:
        """Blocks until the server has taken the message."""
        try:
            client = self._connect()
            try:
                self._log_in(client)
                client.send_message(message, self.sender, [recipient])
            finally:
                _quit(client)
        except smtplib.SMTPRecipientsRefused as error:
            raise self._refusal(*error.recipients[recipient]) from None
        except smtplib.SMTPResponseException as error:
            raise self._refusal(error.smtp_code, error.smtp_error) from None
        except ssl.SSLError as error:
            raise FetchError(explain_tls_error(error, self.host)) from None
        except (smtplib.SMTPException, UnicodeError) as error:
            raise FetchError(Reason.EXCHANGE_BROKE, host=self.host, error=type(error).__name__) from None
        except OSError:
            raise FetchError(Reason.CANNOT_CONNECT, host=self.host) from None

    def _connect(self) -> smtplib.SMTP:
        if self.starts_with_tls:
            return smtplib.SMTP_SSL(
                self.host, self.port, timeout=_TIMEOUT_SECONDS, context=ssl.create_default_context()
            )
        return smtplib.SMTP(self.host, self.port, timeout=_TIMEOUT_SECONDS)

    def _log_in(self, client: smtplib.SMTP) -> None:
        client.ehlo_or_helo_if_needed()
        if not self.starts_with_tls and self.host not in _OWN_MACHINE:
            if client.has_extn("starttls"):
                client.starttls(context=ssl.create_default_context())
            elif self.user:
                raise FetchError(Reason.MAIL_WITHOUT_TLS, host=self.host)
        if self.user:
            client.login(self.user, self.password)

    def _refusal(self, code: int, text: bytes | str) -> FetchError:
        said = text.decode(errors="replace") if isinstance(text, bytes) else text
        answer = " ".join(f"{code} {said[:200]}".split())
        # 554 and 552 speak of this one message. The other replies would meet every message.
        return FetchError(Reason.HTTP_STATUS, host=self.host, answer=answer, lasting=code in {552, 554})


def _quit(client: smtplib.SMTP) -> None:
    """A message that was taken stays sent, however the session ends."""
    with closing(client), suppress(OSError):
        client.quit()
