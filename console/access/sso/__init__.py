"""Single sign-on through OpenID Connect. Only `config` is loaded unless it is configured."""
