"""Tables and figures. Import the module that you need: none is loaded here."""
