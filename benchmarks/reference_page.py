"""Our pages are timed against this one, which has a slider, a sentence and a Plotly chart that is redrawn."""

import plotly.graph_objects as go
import streamlit as st

position = st.slider("Reference", 0, 50)
st.write(f"The slider is at {position}.")
x = [0, 10, 20, 30, 40, 50]
figure = go.Figure()
for line in range(3):
    y = [line + point / 50 for point in x]
    band = [value + 0.1 for value in y] + [value - 0.1 for value in reversed(y)]
    figure.add_scatter(x=x + x[::-1], y=band, fill="toself", mode="none", showlegend=False)
    figure.add_scatter(x=x, y=y, mode="lines+markers")
figure.add_scatter(x=[position], y=[position / 50], mode="markers", marker_size=14)
st.plotly_chart(figure, key="chart")
