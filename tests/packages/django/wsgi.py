import idmint
from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()
# The workers inherit a generator that is in use.
idmint.new()
