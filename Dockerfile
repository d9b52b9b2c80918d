FROM python:3.11-slim

# Reading scans needs the first two, and the built-in model the third.
RUN apt-get update && apt-get install -y --no-install-recommends libgl1 libglib2.0-0 libgomp1 && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir --only-binary :all: -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . && useradd --create-home toolglass

USER toolglass
WORKDIR /home/toolglass
VOLUME /home/toolglass
EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8501/health')"]
CMD ["toolglass", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]
